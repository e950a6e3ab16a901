// quadrille-bench-scaling: a model of one application on many GPUs, from the messages of a p4est partition.
#include "program.h"

#include <quadrille/dealii/space.h>

#include <deal.II/distributed/tria.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>

#include <iomanip>

using namespace quadrille;

namespace {

struct Traffic {
  std::map<int, std::int64_t> sent, received; ///< The number of DoFs per neighbor in a ghost exchange.
  std::int64_t cell_count = 0;
};

/// Returns the traffic of each rank on a refined cube. deal.II's serial Z-order partition equals that of
/// p4est. A DoF is owned by the lowest rank with an adjacent cell.
std::vector<Traffic> compute_traffic(dealii::Triangulation<3> &cube, int degree, int n_ranks) {
  dealii::GridTools::partition_triangulation_zorder(n_ranks, cube);
  const int n = 1 << (cube.n_levels() - 1);
  std::vector<int> cell_ranks(cube.n_active_cells());
  std::vector<Traffic> traffic(n_ranks);
  for (const auto &cell : cube.active_cell_iterators()) {
    const auto get_coordinate = [&](int d) { return std::lround(cell->vertex(0)[d] * n); };
    cell_ranks[get_coordinate(0) + n * (get_coordinate(1) + n * get_coordinate(2))] =
        static_cast<int>(cell->subdomain_id());
    ++traffic[cell->subdomain_id()].cell_count;
  }
  // Vertices, edges, faces and interiors form a lattice with half the cell spacing.
  const std::int64_t lattice_size = 2 * n + 1;
  for (std::int64_t entity = 0; entity < lattice_size * lattice_size * lattice_size; ++entity) {
    const std::array<std::int64_t, 3> coordinates = {
        entity % lattice_size, entity / lattice_size % lattice_size, entity / (lattice_size * lattice_size)};
    std::array<int, 8> ranks{};
    for (int k = 0; k < 8; ++k) {
      const auto get_cell_coordinate = [&](int d) {
        return std::clamp<std::int64_t>((coordinates[d] - (k >> d & 1)) / 2, 0, n - 1);
      };
      ranks[k] =
          cell_ranks[get_cell_coordinate(0) + n * (get_cell_coordinate(1) + n * get_cell_coordinate(2))];
    }
    std::ranges::sort(ranks);
    const int dof_count =
        power(degree - 1, static_cast<int>(coordinates[0] % 2 + coordinates[1] % 2 + coordinates[2] % 2));
    for (int k = 1; k < 8 && dof_count > 0; ++k)
      if (ranks[k] != ranks[k - 1]) {
        traffic[ranks[0]].sent[ranks[k]] += dof_count;
        traffic[ranks[k]].received[ranks[0]] += dof_count;
      }
  }
  return traffic;
}

/// Throws unless the ghost exchange of this run's p4est partition equals that of the model.
void check_against_p4est(dealii::Triangulation<3> &cube, int degree) {
  dealii::parallel::distributed::Triangulation<3> forest(MPI_COMM_WORLD);
  dealii::GridGenerator::hyper_cube(forest);
  forest.refine_global(cube.n_levels() - 1);
  dealii::DoFHandler<3> dofs(forest);
  dofs.distribute_dofs(dealii::FE_Q<3>(degree));
  const auto layout =
      Space<3>(dealii::MappingQ<3>(1), dofs, dealii::AffineConstraints<double>()).get_tables()->layout();
  const Communicator &world = layout->get_communicator();
  std::map<int, std::int64_t> received;
  for (const Layout::Neighbor &source : layout->get_sources())
    received[source.rank] = source.count;
  world.collectively([&] {
    require(received == compute_traffic(cube, degree, world.size())[world.rank()].received,
            "the model's messages differ from those on p4est.");
  });
}

} // namespace

int main(int argc, char **argv) {
  int library_argc = 1; // PETSc, which deal.II starts, would act on options such as -h.
  const dealii::Utilities::MPI::MPI_InitFinalize mpi(library_argc, argv, 1);
  Program program("quadrille-bench-scaling",
                  "Models a Laplace application on a cube on many GPUs. Under mpirun it "
                  "first checks the model's messages against real ones.");
  int refinements = 7, degree = 4;
  std::vector<int> gpus = {1, 4, 10, 32, 100, 320, 1000};
  double rate = 0, launch = 0, latency = 5, bandwidth = 25;
  program.add_option("--rate", rate, "Measured rate of one GPU, in billions of DoFs per second")
      ->required()
      ->check(CLI::PositiveNumber);
  program
      .add_option("--launch", launch, "Measured time of an application on a minimal mesh, in microseconds")
      ->required();
  program.option_defaults()->always_capture_default();
  program.add_option("--refine", refinements, "Uniform refinements of the cube")->check(CLI::Range(1, 8));
  program.add_option("--degree", degree, "Polynomial degree")->check(CLI::Range(1, max_degree));
  program.add_option("--gpus", gpus, "Numbers of GPUs")->delimiter(',')->check(CLI::Range(1, 1000000));
  program.add_option("--latency", latency, "Message latency, in microseconds");
  program.add_option("--bandwidth", bandwidth, "Link bandwidth of a GPU, in GB/s")
      ->check(CLI::PositiveNumber);

  return program.run(argc, argv, [&] {
    dealii::Triangulation<3> cube;
    dealii::GridGenerator::hyper_cube(cube);
    cube.refine_global(refinements);
    if (dealii::Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD) > 1)
      check_against_p4est(cube, degree);

    nlohmann::ordered_json report;
    std::ostringstream text;
    text << "A model, for the slowest rank:\n      GPUs  unknowns  messages        kB        us efficiency\n";
    const double dof_count = std::pow(degree * (1 << refinements) + 1, 3),
                 single_gpu_time = launch + 1e-3 * dof_count / rate;
    for (const int n : gpus) {
      program.show_progress(std::to_string(n) + " GPUs");
      std::array<double, 4> slowest{};
      for (const Traffic &rank : compute_traffic(cube, degree, n)) {
        double bytes = 0;
        for (const auto *direction : {&rank.sent, &rank.received})
          for (const auto &message : *direction)
            bytes += 8. * static_cast<double>(message.second);
        const double owned_dof_count =
            dof_count * static_cast<double>(rank.cell_count) / cube.n_active_cells();
        const auto message_count = static_cast<double>(rank.sent.size() + rank.received.size());
        // Each exchange overlaps with half of the cells that have no ghost DoF. The work that depends on a
        // ghost DoF is about that of `degree` DoFs.
        const double compute_time = 1e-3 * owned_dof_count / rate,
                     ghost_dependent_time = std::min(compute_time, 1e-3 * degree * bytes / 8 / rate);
        const double exchange_time = latency * message_count + 1e-3 * bytes / bandwidth;
        const double time = (n > 1 ? 3 : 1) * launch + ghost_dependent_time +
                            2 * std::max(exchange_time, (compute_time - ghost_dependent_time) / 2);
        slowest = std::max(slowest, {time, owned_dof_count, message_count, bytes});
      }
      const auto [time, owned_dof_count, message_count, bytes] = slowest;
      report["model"].push_back({{"gpus", n},
                                 {"unknowns", owned_dof_count},
                                 {"messages", message_count},
                                 {"bytes", bytes},
                                 {"microseconds", time},
                                 {"efficiency", single_gpu_time / (n * time)}});
      for (const double value :
           {double(n), owned_dof_count, message_count, 1e-3 * bytes, time, single_gpu_time / (n * time)})
        text << std::setw(10) << std::setprecision(4) << value;
      text << "\n";
    }
    program.print_report(report, text.str());
  });
}
