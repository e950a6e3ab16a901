#include <quadrille/matrix_free/inverse_cell_mass.h>

#include "execution/library_degrees.h"

#include <quadrille/blas/kernels.h>
#include <quadrille/matrix_free/kernel/cell_loop.h>
#include <quadrille/matrix_free/kernel/gather_scatter.h>
#include <quadrille/matrix_free/kernel/sum_factorization.h>
#include <quadrille/matrix_free/lumped_mass.h>

namespace quadrille {
namespace detail {
namespace {

template <int dim, int nodes>
struct InverseMassTuning {
  static constexpr Tuning value =
      add_bank_layout(dim, nodes, 8, make_line_tuning(dim, nodes, 1, nodes <= 6 ? 64 : 96));
};

/// Moves 24 B per DoF, or 40 B in a Runge-Kutta stage. The components of a node share 8 B of those.
struct InverseMassKernel {
  static constexpr int n_coefficients = 0;
  InverseMassOutput output;
  double *inverse_weights;

  template <typename Shape>
  QUADRILLE_FUNCTION void operator()(CellContext<Shape> &cell) const {
    using Indices = LineIndices<Shape>;
    const bool computes_weights = output.u == nullptr && output.next == nullptr;
    // The output may alias the input.
    gather<true>(cell, []() QUADRILLE_INLINE {});
    evaluate<false>(cell);
    double *cell_weights =
        inverse_weights + get_cell_offset(cell.index, Shape::n_slabs * Shape::points, Shape::block);
    cell.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
      unroll_on_gpu<Shape::points>([&](int q) QUADRILLE_INLINE {
        double *inverse_weight = cell_weights + (slab.index + q * Shape::n_slabs) * Shape::block;
        auto &value = cell.values[slab][0][q];
        if (!computes_weights)
          value = value * read_pack(inverse_weight);
        else if (cell.active)
          write_pack(inverse_weight, select(value == 0., 0., 1. / value));
      });
    });
    if (computes_weights)
      return;
    integrate<false>(cell);
    if (cell.active)
      for_each_node_line(cell, [&](auto *line_values, int c, int i, int j, int line) QUADRILLE_INLINE {
        typename Indices::Line index_buffer;
        const int *indices = CellContext<Shape>::keeps_indices
                                 ? cell.indices[line]
                                 : Indices::get_indices(cell, c, i, j, index_buffer);
        for (int l = 0; l < Indices::lanes && indices[l] != zero_index; ++l) {
          // All loads precede the stores; otherwise each load would wait for the previous store.
          double old_values[Shape::nodes];
          unroll_on_gpu<Shape::nodes>([&](int k) QUADRILLE_INLINE {
            old_values[k] = output.u != nullptr ? output.u[indices[k * Indices::step + l]] : 0;
          });
          unroll_on_gpu<Shape::nodes>([&](int k) QUADRILLE_INLINE {
            const int index = indices[k * Indices::step + l];
            const double derivative = get_lanes<double>(line_values[k])[l];
            if (output.next != nullptr)
              output.next[index] = old_values[k] + output.a * derivative;
            if (output.u != nullptr)
              output.u[index] = old_values[k] + output.b * derivative;
          });
        }
      });
  }
};

struct CountPositive {
  QUADRILLE_FUNCTION blas::Sums<std::int64_t, 1> operator()(double weight) const {
    return {{weight > 0 && weight < HUGE_VAL ? 1 : 0}};
  }
};

} // namespace
} // namespace detail

InverseCellMass::InverseCellMass(std::shared_ptr<const detail::CellSpace> space,
                                 std::span<const double> gauss_points, const Coefficient &density)
    : space_(std::move(space)), tracker_({space_, {}, {density}}) {
  space_->require_discontinuous("inverse_cell_mass");
  const detail::Basis &basis = space_->get_element().basis;
  packed_inverse_basis_ = basis.pack_inverse_matrices(
      basis.points.size() == basis.nodes.size() ? std::span<const double>(basis.points) : gauss_points);
  layout()->get_communicator().collectively([&] {
    inverse_weights_ = DeviceArray<double>("inverse mass", space_->get_only_group().order.cells.size() *
                                                               space_->get_element().n_slots_per_component());
  });
  compute_weights();
}

void InverseCellMass::refresh_weights(const char *action) const {
  tracker_.refresh(action, [&](const detail::OperatorDescriptor & /*descriptor*/) { compute_weights(); });
}

void InverseCellMass::compute_weights() const {
  launch_kernel(compute_lumped_mass(space_, tracker_.get_descriptor().coefficients[0]).data(), {});
  layout()->get_communicator().collectively([&] {
    blas::Workspace workspace;
    const std::int64_t n_positive =
        blas::reduce("quadrille: count positive weights", workspace, detail::CountPositive{},
                     blas::reads(std::as_const(inverse_weights_)))
            .part[0];
    require(n_positive * space_->n_components() == layout()->n_owned(),
            "inverse_cell_mass: a cell's mass matrix is not positive. Give a positive density, and if it "
            "varies strongly within a cell, a quadrature rule with degree + 1 points.");
  });
}

void InverseCellMass::launch_kernel(const double *src, const detail::InverseMassOutput &output) const {
  // Padding cells read the entry at zero_index.
  detail::LaunchArguments<double> arguments = space_->get_only_group().make_arguments<double>();
  arguments.src = {src, zero_.data() + 1};
  arguments.basis_packed = packed_inverse_basis_.data();
  arguments.n_passes = output.u != nullptr || output.next != nullptr ? space_->n_components() : 1;
  // The constructor has thrown for any other degree, since compute_lumped_mass() has no kernel for it.
  detail::dispatch_library_degree(
      space_->get_dim(), space_->get_element().degree, [&](auto dim, auto degree) {
        using LineShape = detail::KernelShape<dim, degree, degree + 1, false, 1, double,
                                              detail::InverseMassTuning<dim, degree + 1>>;
        static_assert(LineShape::fits_device);
        detail::for_each_cell<LineShape>("quadrille: inverse mass", arguments,
                                         detail::InverseMassKernel{output, inverse_weights_.data()});
      });
}

void InverseCellMass::vmult(Vector<double> &dst, const Vector<double> &src) const {
  space_->require_layout("vmult", "src", *src.layout());
  space_->require_layout("vmult", "dst", *dst.layout());
  refresh_weights("vmult");
  launch_kernel(src.data(), {nullptr, dst.data(), 1, 0});
}

void InverseCellMass::apply_stage(Vector<double> &u, Vector<double> *next, double a, double b,
                                  const Vector<double> &residual) const {
  space_->require_layout("apply_stage", "u", *u.layout());
  space_->require_layout("apply_stage", "residual", *residual.layout());
  if (next != nullptr) {
    space_->require_layout("apply_stage", "next", *next->layout());
    detail::require_no_overlap("apply_stage", u, *next);
  }
  refresh_weights("apply_stage");
  launch_kernel(residual.data(), {u.data(), next != nullptr ? next->data() : nullptr, a, b});
}

} // namespace quadrille
