#include <quadrille/sparse/jacobi.h>

#include "kernel_number.h"

#include <quadrille/blas/detail/invert_block.h>
#include <quadrille/sparse/detail/atomic_update.h>

namespace quadrille {
using namespace detail::sparse;

namespace {

template <typename N>
void invert_blocks(const PatternView &matrix, const N *values, int b, N *blocks, N *inverses,
                   detail::MissingEntry *singular) {
  for_each_index(
      "quadrille: invert diagonal blocks", matrix.n_rows * matrix.block_size / b,
      KOKKOS_LAMBDA(std::int64_t i) {
        const GlobalIndex first = matrix.first_row + i * b;
        for (int k = 0; k < b * b; ++k) {
          const int index = matrix.find_value_index(first + k / b, first + k % b);
          blocks[i * b * b + k] = index >= 0 ? values[index] : N(0);
        }
        if (!detail::invert_block(blocks + i * b * b, inverses + i * b * b, b))
          detail::record_missing_entry(singular, first, first);
      });
}

const MatrixShape &get_square_shape(const Pattern &pattern) {
  require(pattern.is_square(), "Jacobi needs a square matrix whose row and column partitions match.");
  return pattern.shape();
}

} // namespace

template <typename T>
BlockJacobi<T>::BlockJacobi(const SparseMatrix<T> &matrix, int block_size)
    : inverse_(get_square_shape(*matrix.pattern()), Coordinates(), block_size) {
  inverse_.borrow([&](const MatrixView<T> &inverse) {
    DeviceArray<T> blocks("diagonal blocks", inverse.n_values());
    DeviceArray<detail::MissingEntry> singular("singular block", std::vector<detail::MissingEntry>(1));
    invert_blocks(matrix.pattern()->view(), cast_for_kernel(matrix.get_values()), block_size,
                  cast_for_kernel(blocks.data()), cast_for_kernel(inverse.get_diagonal_values()),
                  singular.data());
    const detail::MissingEntry first_singular = singular.to_host()[0];
    require(first_singular.found == 0, "Jacobi: the diagonal ", block_size == 1 ? "entry" : "block",
            " at row ", first_singular.row,
            " cannot be inverted. Use larger blocks or another preconditioner.");
  });
}

#define QUADRILLE_INSTANTIATE(T) template class BlockJacobi<T>;
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille
