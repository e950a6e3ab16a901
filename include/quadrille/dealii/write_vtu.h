/// @file
/// Checked, atomic output of a DataOut.
#pragma once

#include <deal.II/base/config.h>

#include <mpi.h>

#include <filesystem>

/// @cond INTERNAL
DEAL_II_NAMESPACE_OPEN
template <int dim, int spacedim>
class DataOut;
DEAL_II_NAMESPACE_CLOSE
/// @endcond

namespace quadrille {

/// Writes one VTU file with the patches of all ranks, through write_file(). Collective over `communicator`.
///
/// deal.II rounds points to `float`. If that can move a point by more than 0.1% of the point spacing in its
/// patch, as in map coordinates, the points are written as `Float64`. They are then interpolated from the
/// patches' vertices, so curvature below the resolution of `float` is lost.
/// @ingroup dealii
/// @tparam dim The dimension of the mesh, 2 or 3.
/// @param path The file.
/// @param data_out The data to write, after build_patches(). Its VtkFlags apply.
/// @param communicator The communicator of the Triangulation. With the default, MPI need not be initialized.
/// @throws Error on every rank if there are no patches or writing fails. An existing file is then unchanged.
template <int dim>
void write_vtu(const std::filesystem::path &path, const dealii::DataOut<dim, dim> &data_out,
               MPI_Comm communicator = MPI_COMM_SELF);

} // namespace quadrille
