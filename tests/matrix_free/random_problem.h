// Randomly generated meshes, DoF numberings and constraints.
#pragma once

#include "reference.h"

#include <deal.II/base/function.h>
#include <deal.II/distributed/fully_distributed_tria.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/grid/tria_description.h>
#include <deal.II/numerics/vector_tools_boundary.h>
#include <deal.II/numerics/vector_tools_constraints.h>

namespace random_problems {
using namespace dealii;

/// All ranks draw the same random sequence.
template <int dim>
class RandomProblem {
public:
  RandomProblem(unsigned seed, const std::vector<int> &degrees, Element element = Element::continuous)
      : random_(seed), parallel_(draw(3)), problem_(parallel_ == 0   ? Parallel::p4est
                                                    : parallel_ == 1 ? Parallel::shared
                                                                     : Parallel::serial) {
    problem_.element = element;
    degree_ = degrees[draw(degrees.size())];
    n_components_ = std::array{1, 1, dim, dim == 2 ? 3 : 2}[draw(4)];
    make_mesh();
    problem_.distribute(degree_, n_components_, [&] { renumber(); });
    if (element != Element::continuous)
      return;
    constrain();
    if (draw(2) == 0)
      add_rows();
  }

  int draw(std::size_t n) { return static_cast<int>(random_() % n); }
  Problem<dim> &problem() { return problem_; }
  int n_components() const { return n_components_; }

private:
  using Dof = types::global_dof_index;
  using Parallel = typename Problem<dim>::Parallel;

  void make_mesh() {
    // deal.II pairs periodic faces only if they are aligned, and only p4est has ghost cells across them.
    periodic_ = parallel_ == 0 && draw(2) == 0;
    const bool large = dim == 3 && degree_ > 2;
    const int n = 1 + draw(large ? 2 : dim == 2 ? 5 : 3);
    make_box(*problem_.mesh, n, draw(2) * 0.2, !periodic_, random_());
    if (periodic_)
      make_periodic_in_x(*problem_.mesh);
    for (int cycles = draw(3); cycles > 0; --cycles) {
      const double phase = draw(1000);
      problem_.refine([&](const Point<dim> &x) {
        return std::sin(phase + 91 * x[0] + 57 * x[1] + 33 * x[dim - 1]) > (large ? 0.8 : 0.3);
      });
    }
    if (parallel_ == 2) {
      const unsigned n_ranks = Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD);
      GridTools::partition_triangulation_zorder(n_ranks, *problem_.mesh);
      const auto description = TriangulationDescription::Utilities::create_description_from_triangulation(
          *problem_.mesh, MPI_COMM_WORLD);
      problem_.mesh = std::make_unique<parallel::fullydistributed::Triangulation<dim>>(MPI_COMM_WORLD);
      problem_.mesh->create_triangulation(description);
    }
    if (const int kind = draw(3); kind == 1)
      problem_.mapping = std::make_unique<MappingQ<dim>>(1 + draw(4));
    else if (const int degree = 1 + draw(3); kind == 2)
      problem_.mapping = make_curved_mapping(*problem_.mesh, degree, 0.5);
  }

  void renumber() {
    const int kind = draw(4);
    if (kind == 1) {
      quadrille::renumber(problem_.dofs);
    } else if (kind == 2 && parallel_ == 0) {
      DoFRenumbering::component_wise(problem_.dofs);
    } else if (kind == 3) {
      std::vector<Dof> new_indices;
      for (const Dof dof : problem_.dofs.locally_owned_dofs())
        new_indices.push_back(dof);
      std::ranges::shuffle(new_indices, std::mt19937(random_()));
      problem_.dofs.renumber_dofs(new_indices);
    }
  }

  void constrain() {
    AffineConstraints<double> &constraints = problem_.constraints;
    if (periodic_) {
      std::vector<GridTools::PeriodicFacePair<typename DoFHandler<dim>::cell_iterator>> pairs;
      FullMatrix<double> rotation;
      std::vector<unsigned> first_vector_components;
      if (n_components_ == dim && draw(2) == 0) {
        rotation = IdentityMatrix(dim);
        rotation(0, 0) = rotation(1, 1) = 0.6;
        rotation(0, 1) = -(rotation(1, 0) = 0.8);
        first_vector_components = {0};
      }
      GridTools::collect_periodic_faces(problem_.dofs, 0, 1, 0, pairs, Tensor<1, dim>(), rotation);
      DoFTools::make_periodicity_constraints<dim, dim, double>(pairs, constraints, {},
                                                               first_vector_components);
    }
    for (types::boundary_id side = periodic_ ? 2 : 0; side < 2 * dim; ++side) {
      const int kind = draw(5);
      ComponentMask mask(n_components_, draw(2) == 0);
      mask.set(draw(n_components_), true);
      const VectorFunctionFromScalarFunctionObject<dim> values(
          [](const Point<dim> &x) { return 1 + x[0] * x[1]; }, 0, n_components_);
      if (kind == 0)
        DoFTools::make_zero_boundary_constraints(problem_.dofs, side, constraints, mask);
      else if (kind == 1)
        VectorTools::interpolate_boundary_values(problem_.dofs, side, values, constraints, mask);
      else if (kind == 2 && n_components_ == dim && !periodic_)
        VectorTools::compute_no_normal_flux_constraints(problem_.dofs, 0, {side}, constraints);
    }
    // Boundary conditions that meet along an edge give the ranks different constraint rows there.
    share_rows();
  }

  /// Replaces the constraint rows on every rank by those of their owners.
  void share_rows() {
    using Row = std::pair<std::pair<Dof, double>, std::vector<std::pair<Dof, double>>>;
    std::vector<Row> rows;
    for (const auto &line : problem_.constraints.get_lines())
      if (problem_.dofs.locally_owned_dofs().is_element(line.index))
        rows.push_back({{line.index, line.inhomogeneity}, line.entries});
    problem_.constraints.clear();
    for (const auto &rank_rows : Utilities::MPI::all_gather(MPI_COMM_WORLD, rows))
      for (const auto &[head, entries] : rank_rows) {
        problem_.constraints.add_line(head.first);
        problem_.constraints.add_entries(head.first, entries);
        problem_.constraints.set_inhomogeneity(head.first, head.second);
      }
  }

  /// Adds constraints between arbitrary DoFs, which form chains with each other and with the existing ones.
  void add_rows() {
    AffineConstraints<double> &constraints = problem_.constraints;
    std::set<Dof> masters;
    for (const auto &line : constraints.get_lines())
      for (const auto &entry : line.entries)
        masters.insert(entry.first);
    Dof previous = numbers::invalid_dof_index;
    for (int count = 0; count < 6; ++count) {
      const Dof row = draw(problem_.dofs.n_dofs());
      std::set<Dof> columns = {previous};
      for (int k = draw(4); k > 0; --k)
        columns.insert(draw(problem_.dofs.n_dofs()));
      columns.erase(numbers::invalid_dof_index);
      if (constraints.is_constrained(row) || masters.contains(row) || columns.contains(row))
        continue;
      constraints.add_line(row);
      for (const Dof column : columns)
        constraints.add_entry(row, column, 0.25 * (1 + draw(5)));
      constraints.set_inhomogeneity(row, draw(2));
      masters.insert(columns.begin(), columns.end());
      previous = row;
    }
  }

  std::mt19937 random_;
  int parallel_;
  Problem<dim> problem_;
  int degree_ = 1, n_components_ = 1;
  bool periodic_ = false;
};

} // namespace random_problems

using random_problems::RandomProblem;
