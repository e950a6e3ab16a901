// The host's interface to the kernels that transfer vectors between multigrid levels.
#pragma once

#include <quadrille/matrix_free/tables.h>

#include <cstdint>
#include <tuple>

namespace quadrille::detail {

/// p-coarsening roughly halves the degree: 8, 4, 2, 1 or 7, 3, 1. An odd degree has no middle node, so the
/// next is odd too, and the coarse nodes are always a subset of the fine ones.
constexpr int get_coarser_degree(int degree) { return degree % 2 == 0 ? degree / 2 : degree / 2 | 1; }

/// The number of elements that a team processes. They take about 20 KiB of shared memory in double, and
/// offsets into that fit 16 bits.
constexpr int get_transfer_batch_size(int dim, int degree) { return 2560 / power(degree + 1, dim); }

/// Device tables. The fine DoFs of each batch are sorted, so that adjacent threads access adjacent entries.
struct TransferTableView {
  const int *batch_starts, *fine_indices;
  const std::uint16_t *scratch_offsets; ///< Of each entry of `fine_indices`.
  const int *coarse_indices;
  int n_elements;
};

struct TransferArguments {
  TransferTableView tables;
  std::int64_t n_batches;
  const double *matrix; ///< The 1D interpolation, on the host: [fine node][coarse node].
};

/// The kernels for one dimension and fine degree. Both are null if they are not compiled.
template <typename Number>
struct TransferLaunchers {
  /// fine += P coarse
  void (*prolongate_add)(const TransferArguments &, GhostedVectorView<const Number> coarse,
                         Number *fine) = nullptr;
  /// coarse += Pᵀ (b - product), and product = 0. If `element_results` is not null, each element stores its
  /// contribution there instead.
  void (*restrict_residual)(const TransferArguments &, const Number *b, Number *product,
                            GhostedVectorView<Number> coarse, Number *element_results) = nullptr;
};

struct TransferKernels {
  std::tuple<TransferLaunchers<double>, TransferLaunchers<float>> launchers;

  template <typename Number>
  const TransferLaunchers<Number> &get_launchers() const {
    return std::get<TransferLaunchers<Number>>(launchers);
  }
};

} // namespace quadrille::detail
