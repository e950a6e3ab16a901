// Applies a FaceTerm to vectors, and computes its diagonal and its load vector.
#pragma once

#include <quadrille/matrix_free/execution/constrained_diagonal.h>
#include <quadrille/matrix_free/execution/traces.h>
#include <quadrille/matrix_free/face_term.h>

namespace quadrille::detail {

/// Applies a term, and owns the trace buffer for that. Functions that read a vector are collective.
template <typename Number>
class FaceOperator {
public:
  /// Collective.
  explicit FaceOperator(FaceTerm term);

  const FaceTerm &get_term() const { return term_; }
  bool is_interior() const { return term_.faces->n_sides() == 2; }
  bool needs_input() const { return term_.physics.reads_input(); }
  /// The number of values of a slot that one pass of the kernel takes.
  int n_pass_values() const {
    return term_.physics.n_components * traces_.n_parts() * traces_.n_face_nodes();
  }

  /// Extracts the traces of `src`. Work before finish_apply() or finish_at_points() overlaps with their ghost
  /// exchange.
  void start_apply(GhostedVectorView<const Number> src);
  /// Runs the kernel, and adds the result to `dst`. If `add` is false, an interior term overwrites `dst`.
  void finish_apply(GhostedVectorView<Number> dst, bool add = true, bool transposed = false);
  /// Runs a physics without a test function. An expression writes one of `point_values` per quadrature point.
  void finish_at_points(Number *point_values);

  /// Replaces the traces of the owned cells and the ghost cells by the term's results on them.
  void apply_to_traces(bool transposed = false);
  Traces<Number> &get_traces() { return traces_; }

  /// Throws if a coefficient is not valid on these faces.
  LaunchArguments<Number> make_arguments();

private:
  FaceTerm term_;
  Traces<Number> traces_;
};

/// Adds the term's diagonal to `diagonal`. It launches the kernel once for each value of a face's traces.
/// `shift` and `get_column` select an off-diagonal entry of each row, as in make_diagonal_tables().
void add_face_diagonal(FaceOperator<double> &face_operator, GhostedVectorView<double> diagonal, int shift = 0,
                       const ColumnFunction &get_column = {});

/// Returns the term tested with each shape function, with the constraints eliminated. Collective.
Vector<double> assemble_load_vector(const FaceTerm &term);

} // namespace quadrille::detail
