// The cell kernel of a physics.
#pragma once

#include <quadrille/matrix_free/kernel/cell_evaluation.h>
#include <quadrille/matrix_free/kernel/cell_loop.h>

namespace quadrille::detail {

/// Applies a physics on a cell. In double it reads 8 B and updates 16 B per DoF, plus indices and geometry.
template <typename Physics, typename Form>
struct Apply {
  static constexpr int n_coefficients = Form::n_coefficients;
  Physics physics;

  template <typename Shape>
  QUADRILLE_FUNCTION void operator()(CellContext<Shape> &context) const {
    constexpr bool reads_input = Form::reads_value || Form::reads_gradient;
    CellEvaluation<Shape, Form> cell(context);
    if constexpr (is_cell_functor<Physics>) {
      physics(cell);
    } else {
      if constexpr (reads_input) {
        cell.gather();
        cell.evaluate();
      }
      cell.for_each_point([&](auto &point) QUADRILLE_INLINE {
        Form::call(physics, point.u, point.coefficients, point.factor);
      });
      if constexpr (Form::tests_value || Form::tests_gradient) {
        cell.integrate();
        cell.template scatter<reads_input>();
      }
    }
  }
};

template <typename Shape, typename Physics,
          typename Form = Signature<Physics, Shape::dim, Shape::n_components>>
void launch_apply(const Physics &physics, const LaunchArguments<typename Shape::Number> &arguments) {
  for_each_cell<Shape>("quadrille: cells", arguments, Apply<Physics, Form>{physics});
}

} // namespace quadrille::detail
