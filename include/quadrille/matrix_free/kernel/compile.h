// Instantiates the kernels of a physics. The sources that quadrille_add_physics() generates include this.
#pragma once

#include <quadrille/matrix_free/form/built_in.h>
#include <quadrille/matrix_free/form/recorded.h>
#include <quadrille/matrix_free/kernel/apply.h>
#include <quadrille/matrix_free/kernel/diagonal.h>
#include <quadrille/matrix_free/kernel/face.h>
#include <quadrille/matrix_free/kernel/probe.h>
#include <quadrille/matrix_free/kernel/trace_kernels.h>
#include <quadrille/matrix_free/kernel/transposed.h>

namespace quadrille::detail {

template <int dim, int nodes, int points, int n_components, int number_bytes, bool gradients,
          int n_coefficients, bool needs_scratch>
struct Tuned {
  static constexpr Tuning value =
      select_tuning(dim, nodes, points, n_components, number_bytes, gradients, n_coefficients, needs_scratch);
};

template <int dim, int points>
struct TunedForDiagonal {
  static constexpr Tuning value =
      add_bank_layout(dim, points, 8, make_line_tuning(dim, points, 2, points <= 5 ? 128 : 168));
};

/// A nonlinear physics gets the register budget of n + 2 additional coefficients.
template <typename Physics, typename Number, int dim, int degree, int points, bool collocated, int n,
          typename Form = Signature<Physics, dim, n>>
using ShapeOf = KernelShape<
    dim, degree, points, collocated, n, Number,
    Tuned<dim, degree + 1, points, n, sizeof(Number), Form::reads_gradient || Form::tests_gradient,
          Form::n_coefficients + (is_nonlinear<Physics> ? n + 2 : 0), is_cell_functor<Physics>>>;

/// Appends the kernels for one degree, quadrature rule and component count n to `list`.
template <int dim, int degree, int points, bool collocated, int n, typename Physics, typename Number>
void add_kernel(KernelList<Physics, Number> &list) {
  static_assert(
      std::is_trivially_copyable_v<Physics>,
      "quadrille: a physics is copied to the device, so it must be trivially copyable. Pass fields as "
      "coefficients.");
  static_assert(points > degree, "quadrille: POINTS must be at least the degree plus 1.");
  constexpr int sides = n_sides<Physics>, n_on_all_sides = n * std::max(1, sides);
  using Form = Signature<Physics, dim, n_on_all_sides>;
  using TransposedForm = Transposed<Physics, dim, n_on_all_sides>;
  constexpr bool in_double = std::is_same_v<Number, double>;
  constexpr bool is_form = (Form::tests_value || Form::tests_gradient) && !Form::is_expression;
  constexpr bool may_be_matrix = is_form && (Form::reads_value || Form::reads_gradient) &&
                                 !is_nonlinear<Physics> && !is_cell_functor<Physics>;

  Kernels<Physics, Number> &kernels = list.kernels.emplace_back();
  kernels.flags = {Form::get_sizes(),    Form::n_coefficients - Form::n_face_scalars,
                   Form::written,        Form::reads_value,
                   Form::reads_gradient, is_form,
                   Form::is_expression,  Form::tests_gradient,
                   Form::n_state};
  if constexpr (in_double && !is_cell_functor<Physics>)
    kernels.probe = probe_physics<Physics, dim, n_on_all_sides>;

  if constexpr (sides > 0) {
    using FaceKernelShape = FaceShape<dim, degree, points, collocated, n, Number, sides,
                                      Form::reads_gradient || Form::tests_gradient>;
    if constexpr (FaceKernelShape::fits_device) {
      kernels.apply = launch_on_faces<FaceKernelShape, Physics, Form>;
      if constexpr (may_be_matrix && !is_symmetric<Physics>)
        kernels.transposed = launch_on_faces<FaceKernelShape, Physics, TransposedForm>;
      if constexpr (is_nonlinear<Physics> && in_double)
        kernels.record = launch_on_faces<FaceKernelShape, Physics, Recorded<Physics, dim, n_on_all_sides>>;
    }
  } else {
    using CellShape = ShapeOf<Physics, Number, dim, degree, points, collocated, n>;
    using DiagonalShape =
        KernelShape<dim, degree, points, collocated, 1, double, TunedForDiagonal<dim, points>>;
    if constexpr (CellShape::fits_device && DiagonalShape::fits_device) {
      kernels.apply = launch_apply<CellShape, Physics>;
      if constexpr (may_be_matrix && !is_symmetric<Physics>)
        kernels.transposed = launch_apply<CellShape, Physics, TransposedForm>;
      // A componentwise physics uses the diagonal kernel of its scalar instantiation.
      if constexpr (may_be_matrix && in_double && (n == 1 || !is_componentwise<Physics>))
        kernels.diagonal = launch_diagonal<DiagonalShape, n, Physics>;
    }
  }
  list.keys.push_back({degree, points, collocated, n, kernels.apply != nullptr});
}

/// Calls add_kernel() for a point count outside the named rules, and adds the Load and Sample kernels, which
/// the library does not have for that count.
template <int dim, int degree, int points, int n, typename Physics, typename Number>
void add_kernel_with_helpers(KernelList<Physics, Number> &list) {
  add_kernel<dim, degree, points, false, n>(list);
  if constexpr (std::is_same_v<Number, double> && n_sides<Physics> == 0) {
    using LoadShape = ShapeOf<Load, double, dim, degree, points, false, 1>;
    using SampleShape = ShapeOf<Sample, double, dim, degree, points, false, 1>;
    if constexpr (LoadShape::fits_device && SampleShape::fits_device) {
      list.kernels.back().load = [](const LaunchArguments<double> &arguments) {
        launch_apply<LoadShape>(Load{}, arguments);
      };
      list.kernels.back().sample = [](const LaunchArguments<double> &arguments) {
        launch_apply<SampleShape>(Sample{}, arguments);
      };
    }
  }
}

/// Adds the trace kernels to the listed face kernels, for a dimension or degree that the library lacks.
template <int dim, int degree, typename Physics, typename Number>
void add_trace_kernels([[maybe_unused]] KernelList<Physics, Number> &list) {
  if constexpr (n_sides<Physics> > 0)
    for (std::size_t k = 0; k < list.keys.size(); ++k)
      if (list.keys[k].degree == degree)
        list.kernels[k].traces = make_trace_kernels<Number, dim, degree>();
}

} // namespace quadrille::detail
