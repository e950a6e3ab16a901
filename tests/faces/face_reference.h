// Terms on faces by deal.II's FEFaceValues and FEInterfaceValues, which share no code with the kernels.
#pragma once

#include "reference.h"

#include <quadrille/dealii/version.h>

#include <deal.II/base/mpi.h>
#include <deal.II/fe/fe_interface_values.h>

/// Values and gradients by side and component: of a function, or the factors of a test function.
template <int dim>
struct Jet {
  double value[2][3] = {};
  dealii::Tensor<1, dim> gradient[2][3];
};

template <int dim>
struct FacePoint {
  dealii::Point<dim> x;
  dealii::Tensor<1, dim> normal;
  double inverse_length;
};

/// Linear in the function.
template <int dim>
using FaceForm = std::function<Jet<dim>(const FacePoint<dim> &, const Jet<dim> &)>;

/// All are zero in constrained rows.
struct FaceReference {
  ValueArray product, transposed, diagonal;
  ValueArray of_constants; ///< The product with the constraints' constants.
};

/// Of `interior` on all faces between cells, and `boundary` on those with one of the ids. Either may be
/// empty.
template <int dim>
FaceReference face_reference(const Problem<dim> &problem, const dealii::Quadrature<1> &rule,
                             const FaceForm<dim> &interior, const FaceForm<dim> &boundary,
                             const std::set<dealii::types::boundary_id> &ids, const ValueArray &x) {
  using namespace dealii;
  using Dof = types::global_dof_index;
  const FiniteElement<dim> &element = problem.dofs.get_fe();
  const AffineConstraints<double> &constraints = problem.constraints;
  const unsigned n = element.n_dofs_per_cell(), none = numbers::invalid_unsigned_int;
  const UpdateFlags flags = update_values | update_gradients | update_quadrature_points | update_JxW_values |
                            update_normal_vectors | update_inverse_jacobians;
  FEInterfaceValues<dim> values(*problem.mapping, element, Quadrature<dim - 1>(rule), flags);
  const ValueArray zeros(x.size());
  FaceReference result{zeros, zeros, zeros, zeros};

  const auto add = [&](const FaceForm<dim> &form, const std::vector<Dof> &dofs,
                       std::array<unsigned, 2> faces) {
    const unsigned n_sides = dofs.size() / n;
    FullMatrix<double> matrix(dofs.size());
    for (const unsigned q : values.get_fe_face_values(0).quadrature_point_indices()) {
      FacePoint<dim> at{values.get_quadrature_points()[q], values.get_normal_vectors()[q], 0};
      for (unsigned s = 0; s < n_sides; ++s)
        at.inverse_length +=
            std::abs(values.get_fe_face_values(s).inverse_jacobian(q)[faces[s] / 2] * at.normal) / n_sides;
      std::vector<double> shapes;
      std::vector<Tensor<1, dim>> slopes;
      std::vector<unsigned> components;
      for (unsigned i = 0; i < dofs.size(); ++i) {
        shapes.push_back(values.get_fe_face_values(i / n).shape_value(i % n, q));
        slopes.push_back(values.get_fe_face_values(i / n).shape_grad(i % n, q));
        components.push_back(element.system_to_component_index(i % n).first);
      }
      const double weight = values.JxW(q);
      for (unsigned j = 0; j < dofs.size(); ++j) {
        Jet<dim> u;
        u.value[j / n][components[j]] = weight * shapes[j];
        u.gradient[j / n][components[j]] = weight * slopes[j];
        const Jet<dim> factor = form(at, u);
        for (unsigned i = 0, s = 0; i < dofs.size(); ++i, s = i < n ? 0 : 1)
          matrix(j, i) +=
              factor.value[s][components[i]] * shapes[i] + factor.gradient[s][components[i]] * slopes[i];
      }
    }

    const std::map<Dof, Combination> functions = problem.get_free_shape_functions(dofs);
    Vector<double> u(dofs.size()), constants(u), product(u), transposed(u), of_constants(u);
    for (const auto &[dof, function] : functions)
      for (const auto &[i, weight] : function)
        u[i] += weight * x[dof];
    for (unsigned i = 0; i < dofs.size(); ++i)
      constants[i] = constraints.get_inhomogeneity(dofs[i]);
    matrix.Tvmult(product, u);
    matrix.vmult(transposed, u);
    matrix.Tvmult(of_constants, constants);
    for (const auto &[dof, function] : functions)
      for (const auto &[i, weight] : function) {
        result.product[dof] += weight * product[i];
        result.transposed[dof] += weight * transposed[i];
        result.of_constants[dof] += weight * of_constants[i];
        for (const auto &[j, other] : function)
          result.diagonal[dof] += weight * other * matrix(i, j);
      }
  };

  for (const auto &cell : problem.dofs.active_cell_iterators())
    for (unsigned f = 0; f < 2 * dim && cell->is_locally_owned(); ++f) {
      std::vector<Dof> dofs(n), others(n);
      cell->get_dof_indices(dofs);
      const bool periodic = cell->has_periodic_neighbor(f);
      if (cell->at_boundary(f) && !periodic) {
        if (boundary && ids.contains(cell->face(f)->boundary_id())) {
          values.reinit(cell, f);
          add(boundary, dofs, {f, f});
        }
        continue;
      }
      const auto other = cell->neighbor_or_periodic_neighbor(f);
      if (!interior || other->has_children())
        continue;
      std::pair<unsigned, unsigned> there{
          periodic ? cell->periodic_neighbor_face_no(f) : cell->neighbor_face_no(f), none};
      if (other->level() < cell->level())
        there = periodic ? cell->periodic_neighbor_of_coarser_periodic_neighbor(f)
                         : cell->neighbor_of_coarser_neighbor(f);
      else if (std::pair(other->id(), there.first) < std::pair(cell->id(), f))
        continue;
      values.reinit(cell, f, none, decltype(cell)(other), there.first, there.second);
      other->get_dof_indices(others);
      dofs.insert(dofs.end(), others.begin(), others.end());
      add(interior, dofs, {f, there.first});
    }
  for (ValueArray *entries : {&result.product, &result.transposed, &result.diagonal, &result.of_constants})
    Utilities::MPI::sum(*entries, quadrille::communicator_of(*problem.mesh), *entries);
  return result;
}
