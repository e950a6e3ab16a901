// Sum factorisation on the host, for set-up.
#pragma once

#include <array>
#include <vector>

namespace quadrille::detail {

/// Applies a matrix [to][from] in each direction to a cell's points.
class TensorProduct {
public:
  using Factors = std::array<const std::vector<double> *, 3>;

  TensorProduct(int dim, int n_from, int n_to) : dim_(dim), n_from_(n_from), n_to_(n_to) {}

  /// `in` has `width` values for each point. The result is valid until the next call.
  const std::vector<double> &operator()(const Factors &factors, const double *in, int width = 1);

private:
  int dim_, n_from_, n_to_;
  std::array<std::vector<double>, 3> buffers_;
};

} // namespace quadrille::detail
