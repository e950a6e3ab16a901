#pragma once

#include <quadrille/base/device_array.h>
#include <quadrille/sparse/view.h>

/// Adds the stiffness to the diagonal entry of each row.
void add_springs(const quadrille::MatrixView<double> &matrix,
                 const quadrille::DeviceArray<quadrille::GlobalIndex> &rows, double stiffness);
