// The device compiler builds this file, so it includes no deal.II.
#include "springs.h"

#include <quadrille/sparse/add.h>

void add_springs(const quadrille::MatrixView<double> &matrix,
                 const quadrille::DeviceArray<quadrille::GlobalIndex> &rows, double stiffness) {
  const quadrille::GlobalIndex *row = rows.data();
  quadrille::for_each_index(
      "springs", rows.size(),
      KOKKOS_LAMBDA(std::int64_t i) { quadrille::add(matrix, row[i], row[i], stiffness); });
}
