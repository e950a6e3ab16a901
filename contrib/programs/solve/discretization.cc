#include "discretization.h"
#include "thresholds.h"

#include <quadrille/base/communicator.h>
#include <quadrille/base/macros.h>
#include <quadrille/dealii/renumber.h>
#include <quadrille/dealii/version.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/filtered_iterator.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/error_estimator.h>

#include <unistd.h>

#include <charconv>

namespace solve {
namespace {
using namespace dealii;

double parse_kershaw_epsilon(const std::string &mesh) {
  double epsilon = 0;
  const char *end = mesh.data() + mesh.size();
  const auto result = std::from_chars(mesh.data() + mesh.find(':') + 1, end, epsilon);
  quadrille::require(result.ec == std::errc() && result.ptr == end, "'", mesh,
                     "' lacks a number after the colon. Write, for example, kershaw:0.3.");
  return epsilon;
}

/// Returns the default number of refinements.
template <int dim>
unsigned make_coarse_mesh(Triangulation<dim> &mesh, quadrille::MeshGroups &groups, const Options &options) {
  const std::string &name = options.mesh;
  if (name == "square" || name == "cube") {
    GridGenerator::hyper_cube(mesh);
    return 4;
  }
  if constexpr (dim == 3) {
    if (name == "ball") {
      GridGenerator::hyper_ball_balanced(mesh);
      return 2;
    }
    if (is_kershaw(name)) {
      quadrille::make_kershaw_mesh(mesh, parse_kershaw_epsilon(name));
      return 0;
    }
  }
  groups = quadrille::read_mesh(mesh, name, {options.coincident_faces});
  return 0;
}

/// Throws before refinement if `cell_count` cells exceed the index range or the memory.
template <int dim>
void require_capacity(double cell_count, const FiniteElement<dim> &element) {
  const quadrille::Communicator communicator(MPI_COMM_WORLD);
  const double dof_count = cell_count * std::pow(element.degree, dim) * element.n_components();
  const double max_dof_count = std::min<double>(numbers::invalid_dof_index, 0x1p31 * communicator.size());
  quadrille::require(dof_count < max_dof_count, "the problem would have over ", dof_count,
                     " DoFs, and the index limit is ", max_dof_count, ". Refine less, or lower the degree.");
  // Lower bounds for deal.II's mesh, and for the indices and vectors on the host.
  const double bytes =
      (100. * dim * cell_count + (quadrille::on_gpu ? 16 : 56) * dof_count) / communicator.size();
  const double physical_memory_bytes = 1. * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  communicator.collectively([&] {
    quadrille::require(bytes < physical_memory_bytes, "the problem needs over ", std::floor(bytes / 1e9),
                       " GB for each rank, and this machine has ", std::floor(physical_memory_bytes / 1e9),
                       " GB. Refine less, lower the degree, or use more machines.");
  });
}

} // namespace

bool is_kershaw(const std::string &mesh) { return mesh.substr(0, mesh.find(':')) == "kershaw"; }

int get_dimension(const std::string &mesh) {
  if (mesh == "square")
    return 2;
  int dimension = 3;
  if (mesh != "cube" && mesh != "ball" && !is_kershaw(mesh))
    quadrille::Communicator(MPI_COMM_WORLD).collectively([&] {
      dimension = quadrille::mesh_dimension(mesh);
    });
  return dimension;
}

template <int dim>
Discretization<dim>::Discretization(const Options &options)
    : mapping(options.mesh == "ball" ? options.degree : 1) {
  const FE_Q<dim> scalar(options.degree);
  element =
      options.problem == Problem::elasticity ? std::make_unique<FESystem<dim>>(scalar, dim) : scalar.clone();
  const unsigned refinement_count = options.refine.value_or(make_coarse_mesh(mesh, groups, options));
  require_capacity(mesh.n_global_active_cells() * std::pow(2., dim * refinement_count), *element);
  mesh.refine_global(refinement_count);
  distribute_dofs();
}

template <int dim>
void Discretization<dim>::distribute_dofs() {
  dofs.distribute_dofs(*element);
  quadrille::renumber(dofs);
  constraints.clear();
  quadrille::reinit_constraints(constraints, dofs.locally_owned_dofs(),
                                DoFTools::extract_locally_relevant_dofs(dofs));
  DoFTools::make_hanging_node_constraints(dofs, constraints);
  DoFTools::make_zero_boundary_constraints(dofs, constraints);
  constraints.close();
}

template <int dim>
Vector<float> Discretization<dim>::estimate_errors(HostVector solution) const {
  // deal.II sums the squared estimates, which are proportional to u² h^(dim - 2), in float. Scaling u keeps
  // them in its range for any unit of length.
  double max_diameter = 0;
  for (const auto &cell : mesh.cell_iterators_on_level(0))
    max_diameter = std::max(max_diameter, cell->diameter());
  if (const double max_value = solution.linfty_norm(); max_value > 0)
    solution /= max_value * std::pow(max_diameter, dim / 2. - 1);
  solution.update_ghost_values();
  Vector<float> estimates(mesh.n_active_cells());
  KellyErrorEstimator<dim>::estimate(*make_relative_mapping(), dofs, QGauss<dim - 1>(element->degree + 1), {},
                                     solution, estimates);
  return estimates;
}

template <int dim>
void Discretization<dim>::adapt(const HostVector &solution) {
  require_capacity(mesh.n_global_active_cells() *
                       (1 - refine_fraction - coarsen_fraction + refine_fraction * (1 << dim)),
                   *element);
  const Vector<float> estimates = estimate_errors(solution);
  auto owned_cells = filter_iterators(mesh.active_cell_iterators(), IteratorFilters::LocallyOwnedCell());
  std::vector<float> owned_estimates;
  for (const auto &cell : owned_cells)
    owned_estimates.push_back(estimates[cell->active_cell_index()]);
  const Thresholds thresholds =
      compute_thresholds(std::move(owned_estimates), quadrille::Communicator(MPI_COMM_WORLD));
  for (const auto &cell : owned_cells) {
    if (estimates[cell->active_cell_index()] > thresholds.refine)
      cell->set_refine_flag();
    else if (estimates[cell->active_cell_index()] < thresholds.coarsen)
      cell->set_coarsen_flag();
  }
  mesh.execute_coarsening_and_refinement();
  distribute_dofs();
}

template <int dim>
HostVector Discretization<dim>::make_vector() const {
  return {dofs.locally_owned_dofs(), DoFTools::extract_locally_relevant_dofs(dofs), MPI_COMM_WORLD};
}

template <int dim>
std::unique_ptr<Mapping<dim>> Discretization<dim>::make_relative_mapping() const {
  auto result = std::make_unique<MappingQCache<dim>>(mapping.get_degree());
  const auto translate = [](const auto &cell, const Point<dim> &x) {
    return Point<dim>(x - cell->vertex(0));
  };
  result->initialize(mapping, mesh, translate, /*function_describes_relative_displacement=*/false);
  return result;
}

template struct Discretization<2>;
template struct Discretization<3>;

} // namespace solve
