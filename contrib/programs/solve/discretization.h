// The deal.II objects of the problem (mesh, element, DoFs, constraints), and the computations on the host.
#pragma once

#include "solve.h"

#include <quadrille/dealii/mesh.h>

#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/la_parallel_vector.h>

#include <memory>

namespace solve {

using HostVector = dealii::LinearAlgebra::distributed::Vector<double>;

inline constexpr double lame_lambda = 1, lame_mu = 1;

template <int dim>
double evaluate_helmholtz_coefficient(const dealii::Point<dim> &x) {
  return 10 / (0.05 + 2 * x.square());
}

template <int dim>
struct Discretization {
  explicit Discretization(const Options &options);

  /// Refines the 30% of the cells where Kelly's estimate is largest, and coarsens the 3% where it is
  /// smallest.
  void adapt(const HostVector &solution);

  /// Returns a zero vector with a ghost entry for each DoF of this rank's ghost cells.
  HostVector make_vector() const;

  /// Returns `mapping` with each cell translated so that its vertex 0 is the origin. FEValues sums absolute
  /// coordinates, so for a cell of size 0.5 at y = 5.4e6 the Jacobians of `mapping` have a relative error of
  /// 1e-9.
  std::unique_ptr<dealii::Mapping<dim>> make_relative_mapping() const;

  dealii::parallel::distributed::Triangulation<dim> mesh{MPI_COMM_WORLD};
  quadrille::MeshGroups groups;
  dealii::MappingQ<dim> mapping;
  std::unique_ptr<dealii::FiniteElement<dim>> element;
  dealii::DoFHandler<dim> dofs{mesh};
  dealii::AffineConstraints<double> constraints;

private:
  void distribute_dofs();
  dealii::Vector<float> estimate_errors(HostVector solution) const;
};

int get_dimension(const std::string &mesh);
bool is_kershaw(const std::string &mesh);

/// Returns the L2 norm of `solution`, integrated with p + 2 Gauss points per direction. Collective.
template <int dim>
double compute_l2_norm(const Discretization<dim> &discretization, const HostVector &solution);

/// Throws if `file` is not a writable .vtu file. Collective.
void check_output_path(const std::string &file);

template <int dim>
void write_solution(const Discretization<dim> &discretization, const HostVector &solution,
                    const std::string &file);

/// Compares the operator that `apply` evaluates with a reference assembled from deal.II's FEValues.
template <int dim>
Verification compare_with_reference(const Discretization<dim> &discretization, Problem problem,
                                    const std::function<void(HostVector &dst, const HostVector &src)> &apply);

} // namespace solve
