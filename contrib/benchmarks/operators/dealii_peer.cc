// deal.II's MatrixFree on a CPU, with the degree known at compile time.
#include "peer.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/fe_evaluation.h>
#include <deal.II/matrix_free/matrix_free.h>

namespace quadrille::bench {
namespace {

using DofIndex = dealii::types::global_dof_index;
using DealiiVector = dealii::LinearAlgebra::distributed::Vector<double>;
constexpr std::size_t lanes = dealii::VectorizedArray<double>::size();
static_assert(lanes > 1, "The comparison requires a deal.II with SIMD vectorization.");

template <int dim, int degree, int points, bool mass>
void apply_on_cells(const dealii::MatrixFree<dim> &data, DealiiVector &dst, const DealiiVector &src,
                    const std::pair<unsigned, unsigned> &range) {
  constexpr auto flags = mass ? dealii::EvaluationFlags::values : dealii::EvaluationFlags::gradients;
  dealii::FEEvaluation<dim, degree, points> u(data);
  for (unsigned cell = range.first; cell < range.second; ++cell) {
    u.reinit(cell);
    u.gather_evaluate(src, flags);
    for (unsigned q = 0; q < u.static_n_q_points; ++q)
      if constexpr (mass)
        u.submit_value(u.get_value(q), q);
      else
        u.submit_gradient(u.get_gradient(q), q);
    u.integrate_scatter(flags, dst);
  }
}

/// The interior penalty Laplacian. It stores a penalty per quadrature point, or per face if all cells are
/// affine.
template <int dim>
class PenaltyLoop {
public:
  using Data = dealii::MatrixFree<dim>;
  using Range = std::pair<unsigned, unsigned>;

  PenaltyLoop(const Data &data, int degree, bool affine)
      : penalties_per_face_(affine ? 1 : power(degree + 1, dim - 1)) {
    dealii::FEFaceEvaluation<dim, -1> inside(data, true), outside(data, false);
    for (unsigned face = 0; face < data.n_inner_face_batches() + data.n_boundary_face_batches(); ++face) {
      auto &other = face < data.n_inner_face_batches() ? outside : inside;
      inside.reinit(face);
      other.reinit(face);
      for (unsigned q = 0; q < penalties_per_face_; ++q) {
        const auto get_inverse_length = [&](const auto &side) {
          return std::abs((inside.get_normal_vector(q) * side.inverse_jacobian(q))[dim - 1]);
        };
        penalties_.push_back(degree * (degree + 1.) * (&other == &inside ? 1 : 0.5) *
                             (get_inverse_length(inside) + get_inverse_length(other)));
      }
    }
  }

  template <int degree>
  void apply(const Data &data, DealiiVector &dst, const DealiiVector &src) const {
    data.loop(&PenaltyLoop::apply_cell_term<degree>, &PenaltyLoop::apply_face_term<degree, 2>,
              &PenaltyLoop::apply_face_term<degree, 1>, this, dst, src, true,
              Data::DataAccessOnFaces::gradients, Data::DataAccessOnFaces::gradients);
  }

private:
  template <int degree>
  void apply_cell_term(const Data &data, DealiiVector &dst, const DealiiVector &src,
                       const Range &range) const {
    apply_on_cells<dim, degree, degree + 1, false>(data, dst, src, range);
  }

  template <int degree, int n_sides>
  void apply_face_term(const Data &data, DealiiVector &dst, const DealiiVector &src,
                       const Range &range) const {
    const auto flags = dealii::EvaluationFlags::values | dealii::EvaluationFlags::gradients;
    dealii::FEFaceEvaluation<dim, degree> sides[] = {{data, true}, {data, n_sides == 1}};
    for (unsigned face = range.first; face < range.second; ++face) {
      for (int s = 0; s < n_sides; ++s) {
        sides[s].reinit(face);
        sides[s].gather_evaluate(src, flags);
      }
      for (unsigned q = 0; q < sides[0].static_n_q_points; ++q) {
        auto jump = sides[0].get_value(q), normal_derivative = sides[0].get_normal_derivative(q);
        if constexpr (n_sides == 2) {
          jump -= sides[1].get_value(q);
          normal_derivative = 0.5 * (normal_derivative + sides[1].get_normal_derivative(q));
        }
        const auto flux = penalties_[face * penalties_per_face_ + (penalties_per_face_ == 1 ? 0 : q)] * jump -
                          normal_derivative;
        for (int s = 0; s < n_sides; ++s) {
          sides[s].submit_value(s == 0 ? flux : -flux, q);
          sides[s].submit_normal_derivative(-1. / n_sides * jump, q);
        }
      }
      for (int s = 0; s < n_sides; ++s)
        sides[s].integrate_scatter(flags, dst);
    }
  }

  unsigned penalties_per_face_;
  dealii::AlignedVector<dealii::VectorizedArray<double>> penalties_;
};

template <int dim>
class MatrixFreePeer : public Peer {
public:
  MatrixFreePeer(const Task &task, const DealiiObjects<dim> &original, const std::vector<double> &input,
                 bool renumber)
      : dofs_(original.dofs.get_triangulation()), original_indices_(input.size()) {
    typename dealii::MatrixFree<dim>::AdditionalData options;
    options.tasks_parallel_scheme = options.none;
    options.mapping_update_flags =
        dealii::update_JxW_values | (task.config.mass ? dealii::update_values : dealii::update_gradients);
    if (task.config.has_faces())
      options.mapping_update_flags_inner_faces = options.mapping_update_flags_boundary_faces =
          options.mapping_update_flags | dealii::update_normal_vectors;
    dofs_.distribute_dofs(original.dofs.get_fe());
    if (renumber)
      dealii::DoFRenumbering::matrix_free_data_locality(dofs_, update_numbering(original), options);
    const dealii::Quadrature<1> rule =
        task.config.rule == Rule::lobatto
            ? dealii::Quadrature<1>(dealii::QGaussLobatto<1>(task.n_q_points_1d()))
            : dealii::QGauss<1>(task.n_q_points_1d());
    data_.reinit(original.mapping, dofs_, update_numbering(original), rule, options);
    data_.initialize_dof_vector(src_);
    data_.initialize_dof_vector(dst_);
    for (const DofIndex i : dofs_.locally_owned_dofs())
      src_[i] = input[original_indices_[i]];

    dispatch_integer<1, 8>(task.degree, [&](auto degree) {
      constexpr int p = degree;
      kernel_ = apply_on_cells<dim, p, p + 1, false>;
      if constexpr (dim == 3)
        if (task.config.has_faces())
          apply_with_faces_ = [this,
                               loop = PenaltyLoop<dim>(data_, p, task.config.mesh == MeshKind::affine)] {
            loop.template apply<p>(data_, dst_, src_);
          };
      if constexpr (dim == 3)
        if (task.config.rule == Rule::gauss_plus_one)
          kernel_ =
              task.config.mass ? apply_on_cells<dim, p, p + 2, true> : apply_on_cells<dim, p, p + 2, false>;
    });
  }

  void apply() override {
    apply_with_faces_ ? apply_with_faces_() : data_.cell_loop(kernel_, dst_, src_, true);
  }

  std::vector<double> get_result() override {
    std::vector<double> global_values(original_indices_.size());
    for (const DofIndex i : dofs_.locally_owned_dofs())
      global_values[original_indices_[i]] = dst_[i];
    return global_values;
  }

private:
  /// Updates original_indices_, and returns the constraints in the current numbering of dofs_.
  dealii::AffineConstraints<double> update_numbering(const DealiiObjects<dim> &original) {
    std::vector<DofIndex> original_to_current(dofs_.n_dofs()),
        current_cell_dofs(dofs_.get_fe().n_dofs_per_cell()), original_cell_dofs(current_cell_dofs.size());
    auto cell = dofs_.begin_active();
    for (const auto &original_cell : original.dofs.active_cell_iterators()) {
      (cell++)->get_dof_indices(current_cell_dofs);
      original_cell->get_dof_indices(original_cell_dofs);
      for (std::size_t i = 0; i < current_cell_dofs.size(); ++i) {
        original_to_current[original_cell_dofs[i]] = current_cell_dofs[i];
        original_indices_[current_cell_dofs[i]] = original_cell_dofs[i];
      }
    }
    dealii::AffineConstraints<double> constraints;
    for (const auto &line : original.constraints.get_lines()) {
      constraints.add_line(original_to_current[line.index]);
      for (const auto &[column, weight] : line.entries)
        constraints.add_entry(original_to_current[line.index], original_to_current[column], weight);
    }
    constraints.close();
    return constraints;
  }

  dealii::DoFHandler<dim> dofs_;
  std::vector<DofIndex> original_indices_;
  dealii::MatrixFree<dim> data_;
  DealiiVector src_, dst_;
  std::function<decltype(apply_on_cells<dim, 1, 2, false>)> kernel_;
  std::function<void()> apply_with_faces_;
};

} // namespace

std::vector<Variant> list_dealii_variants(const Task &task, const Settings & /*settings*/) {
  if (task.config.n_components > 1 || task.degree > 8 || task.config.physics_kind == PhysicsKind::robin)
    return {};
  std::vector<Variant> variants;
  for (const bool renumber : {false, true})
    if (!renumber || !task.config.has_faces())
      variants.push_back({DEAL_II_PACKAGE_VERSION ", " + std::to_string(lanes) + " lanes" +
                              (renumber ? ", data locality" : ""),
                          100 * task.n_points() + 500 * task.n_cells(), [=](const Problem &problem) {
                            return std::visit(
                                [&](const auto &original) {
                                  return std::unique_ptr<Peer>(
                                      new MatrixFreePeer(task, original, problem.input, renumber));
                                },
                                problem.get_dealii_objects());
                          }});
  return variants;
}

} // namespace quadrille::bench
