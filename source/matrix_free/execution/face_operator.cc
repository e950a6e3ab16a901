#include <quadrille/matrix_free/execution/face_operator.h>

namespace quadrille::detail {

template <typename Number>
FaceOperator<Number>::FaceOperator(FaceTerm term)
    : term_(std::move(term)), traces_(*term_.faces, term_.physics.has_gradients(),
                                      std::get<TraceKernels<Number>>(term_.physics.traces)) {
  const CellSpace &space = *term_.faces->get_space();
  term_.physics.require_compatible<Number>(term_.coefficients.size(), space.n_components());
  require(
      traces_.has_kernels(), "the trace kernels of degree ", space.get_element().degree, " in ",
      space.get_dim(),
      "D are not compiled in. Do not change QUADRILLE_DEGREES or QUADRILLE_DIMENSIONS after the library is "
      "configured; give DEGREES and DIMENSIONS to quadrille_add_physics().");
  term_.binding = {term_.faces, term_.coefficients};
  // Validates the coefficients, and creates the float copies.
  space.get_communicator().collectively([&] { make_arguments(); });
}

template <typename Number>
LaunchArguments<Number> FaceOperator<Number>::make_arguments() {
  LaunchArguments<Number> arguments = term_.faces->template make_arguments<Number>();
  term_.physics.set_arguments(arguments, term_.coefficients, *term_.faces);
  arguments.src.vector = arguments.dst.vector = traces_.get_values().data();
  return arguments;
}

template <typename Number>
void FaceOperator<Number>::start_apply(GhostedVectorView<const Number> src) {
  if (needs_input())
    traces_.start_extraction(src);
}

template <typename Number>
void FaceOperator<Number>::finish_apply(GhostedVectorView<Number> dst, bool add, bool transposed) {
  if (needs_input())
    traces_.finish_extraction();
  apply_to_traces(transposed);
  traces_.lift_to_cells(dst, traces_.get_values().data(), add);
}

template <typename Number>
void FaceOperator<Number>::finish_at_points(Number *point_values) {
  if (needs_input())
    traces_.finish_extraction();
  LaunchArguments<Number> arguments = make_arguments();
  arguments.dst.vector = point_values;
  term_.physics.template get_kernel<Number>()(arguments);
  term_.physics.mark_modified(term_.coefficients);
}

template <typename Number>
void FaceOperator<Number>::apply_to_traces(bool transposed) {
  term_.physics.template get_kernel<Number>(transposed)(make_arguments());
  term_.physics.mark_modified(term_.coefficients);
  traces_.restrict_from_subfaces();
}

template class FaceOperator<float>;
template class FaceOperator<double>;

Vector<double> assemble_load_vector(const FaceTerm &term) {
  const CellSpace &space = *term.faces->get_space();
  space.require_current("make_load");
  require(term.physics.is_form && !term.physics.reads_input(), "make_load: ", term.physics.name,
          " reads the unknown or has no test function. Use make_term() or make_functional().");
  FaceOperator<double> face_operator(term);
  Vector<double> load;
  Pipeline<double> pipeline = space.get_communicator().collectively([&] {
    load.reinit(space.layout());
    return Pipeline<double>(space, false);
  });
  pipeline.add(load.data(), [&](GhostedVectorView<double> dst) { face_operator.finish_apply(dst); });
  return load;
}

} // namespace quadrille::detail
