// Triangulation::save() and load() with atomic replacement and validation. deal.II overwrites its files in
// place, and does not notice a short write or a truncated file.
#pragma once

#include <deal.II/distributed/tria.h>

#include <string>

/// Saves a mesh, the data of one SolutionTransfer and a step number as `name`, `name.info`, `name_fixed.data`
/// and `name.step` in the working directory. After a failure or a crash, load_checkpoint() finds either the
/// previous checkpoint or the new one. Collective.
/// @param mesh The mesh, with data attached by SolutionTransfer::prepare_for_serialization().
/// @param name The prefix of the file names.
/// @param bytes_per_cell The size of the attached data.
/// @param step The number of the time step.
/// @throws quadrille::Error on every rank if a file cannot be written.
void save_checkpoint(const dealii::parallel::distributed::Triangulation<2> &mesh, const std::string &name,
                     std::size_t bytes_per_cell, int step);

/// Validates a checkpoint and loads it, for SolutionTransfer::deserialize(). Collective.
/// @param mesh The coarse mesh.
/// @param name The prefix of the file names.
/// @param bytes_per_cell The size of the data that the caller will deserialize.
/// @return The number of the time step.
/// @throws quadrille::Error on every rank if a file is missing, truncated or corrupt, or if the checkpoint
/// has another coarse mesh or data size. The mesh is then unchanged.
int load_checkpoint(dealii::parallel::distributed::Triangulation<2> &mesh, const std::string &name,
                    std::size_t bytes_per_cell);
