// A checkpoint has several files, so one rename cannot replace it. It is written to the directory
// `name.staging`, which becomes `name.pending` once it is valid. That directory is the checkpoint until its
// files have been copied over the previous ones.
#include "checkpoint.h"

#include "checkpoint_files.h"

#include <quadrille/base/write_file.h>
#include <quadrille/dealii/version.h>

#include <fstream>

namespace {
namespace fs = std::filesystem;

void run_on_first_rank(const quadrille::Communicator &communicator, const std::function<void()> &work) {
  communicator.collectively([&] {
    if (communicator.rank() == 0)
      work();
  });
}

void copy_files(const std::string &source_prefix, const std::string &target_prefix) {
  for (const std::string &suffix : checkpoint_suffixes)
    quadrille::write_file(target_prefix + suffix, [&](std::ostream &file) {
      file << std::ifstream(source_prefix + suffix, std::ios::binary).rdbuf();
    });
}

/// Also removes what an interrupted save_checkpoint() has left.
void install_pending_files(const std::string &name) {
  fs::remove_all(name + ".staging");
  if (!fs::exists(name + ".pending"))
    return;
  copy_files(name + ".pending/checkpoint", name);
  fs::rename(name + ".pending", name + ".staging");
  fs::remove_all(name + ".staging");
}

} // namespace

void save_checkpoint(const dealii::parallel::distributed::Triangulation<2> &mesh, const std::string &name,
                     std::size_t bytes_per_cell, int step) {
  const quadrille::Communicator communicator(quadrille::communicator_of(mesh));
  const std::string prefix = name + ".staging/checkpoint";
  run_on_first_rank(communicator, [&] {
    for (const std::string &suffix : checkpoint_suffixes)
      quadrille::require_writable(name + suffix);
    install_pending_files(name);
    fs::create_directory(name + ".staging");
  });
  mesh.save(prefix);
  MPI_Barrier(communicator.handle());
  run_on_first_rank(communicator, [&] {
    try {
      validate_mesh_files(prefix, mesh.n_cells(0), bytes_per_cell);
    } catch (const quadrille::Error &) {
      fs::remove_all(name + ".staging");
      quadrille::fail("writing the checkpoint ", name,
                      " failed: its files are incomplete. Check the free space and bytes_per_cell.");
    }
    write_manifest(prefix, step);
    copy_files(prefix, prefix); // deal.II does not synchronize its files with the storage device.
    fs::rename(name + ".staging", name + ".pending");
    install_pending_files(name);
  });
}

int load_checkpoint(dealii::parallel::distributed::Triangulation<2> &mesh, const std::string &name,
                    std::size_t bytes_per_cell) {
  const quadrille::Communicator communicator(quadrille::communicator_of(mesh));
  const bool is_pending = communicator.max(fs::exists(name + ".pending") ? 1 : 0) > 0;
  const std::string prefix = is_pending ? name + ".pending/checkpoint" : name;
  int step = 0;
  run_on_first_rank(communicator, [&] {
    validate_mesh_files(prefix, mesh.n_cells(0), bytes_per_cell);
    step = read_manifest(prefix);
  });
  mesh.load(prefix);
  return static_cast<int>(communicator.sum(step));
}
