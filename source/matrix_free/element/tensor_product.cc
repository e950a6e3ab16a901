#include <quadrille/matrix_free/element/tensor_product.h>

#include <quadrille/base/tensor.h>

namespace quadrille::detail {

const std::vector<double> &TensorProduct::operator()(const Factors &factors, const double *in, int width) {
  // The last direction comes first, since its inner loop is the longest.
  for (int d = dim_ - 1; d >= 0; --d) {
    const int inner = width * power(n_from_, d), outer = power(n_to_, dim_ - 1 - d);
    std::vector<double> &out = buffers_[d];
    out.assign(outer * n_to_ * inner, 0);
    for (int o = 0; o < outer; ++o)
      for (int t = 0; t < n_to_; ++t)
        for (int f = 0; f < n_from_; ++f)
          if (const double factor = (*factors[d])[t * n_from_ + f]; factor != 0)
            for (int i = 0; i < inner; ++i)
              out[(o * n_to_ + t) * inner + i] += factor * in[(o * n_from_ + f) * inner + i];
    in = out.data();
  }
  return buffers_[0];
}

} // namespace quadrille::detail
