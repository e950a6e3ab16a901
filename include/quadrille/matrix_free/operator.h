/// @file
/// The matrix-free operator of a physics on a space.
#pragma once

#include <quadrille/blas/apply_function.h>
#include <quadrille/blas/foreign_vector.h>
#include <quadrille/matrix_free/execution/annotate.h>
#include <quadrille/matrix_free/execution/constrained_diagonal.h>
#include <quadrille/matrix_free/execution/operator_tracker.h>

namespace quadrille {

/// The matrix of a physics on a space, with the constraints eliminated. make_operator() creates it.
///
/// Constrained rows act as the identity, and constrained entries of the input reach no other row. Only the
/// locally owned entries of a vector are read or written, so its ghosts do not matter. No call waits for the
/// device unless it has messages to send. One thread at a time may use an operator.
///
/// Every member that takes or returns a vector throws an Error after Space::reinit(), and if a vector does
/// not have the size and partition of the space. All but residual() throw unless the physics and all terms
/// are linear.
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number = double>
class Operator : public ForeignVectorSupport<Operator<Number>, Number> {
  using Base = ForeignVectorSupport<Operator, Number>;

public:
  using Base::initialize_dof_vector, Base::Tvmult, Base::Tvmult_add, Base::vmult, Base::vmult_add;
  using value_type = Number;                            ///< The type of an entry.
  using size_type = typename Vector<Number>::size_type; ///< The type of a global index.

  /// Adds a term on faces. Collective.
  /// @param term A result of make_term().
  /// @return This operator.
  /// @throws Error if the faces belong to another space, or if the term's physics has no test function.
  Operator &operator+=(const FaceTerm &term);

  /// Makes an operator with buffers of its own, which shares the tables and the coefficients. Collective.
  /// @tparam Other The number type of the copy.
  /// @return The copy.
  /// @throws Error if the physics is not compiled for `Other`.
  template <typename Other = Number>
  Operator<Other> copy() const {
    return Operator<Other>(descriptor_);
  }

  /// @return The global number of rows.
  std::size_t m() const { return layout()->size(); }
  /// @return The global number of columns, which equals m().
  std::size_t n() const { return m(); }
  /// @return The partition of the rows and of the columns.
  const std::shared_ptr<const Layout> &layout() const { return get_space()->layout(); }
  /// Gives a vector the operator's layout, and sets it to zero.
  /// @param vector The vector to resize.
  void initialize_dof_vector(Vector<Number> &vector) const { vector.reinit(layout()); }

  /// Computes dst = A src. Collective.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` and `src` overlap.
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const { apply("vmult", dst, src, Mode::plain); }
  /// Computes dst += A src. Collective.
  /// @copydetails vmult(Vector<Number> &, const Vector<Number> &) const
  void vmult_add(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("vmult_add", dst, src, Mode::add);
  }
  /// Computes dst = Aᵀ src. Collective.
  /// @param dst The result.
  /// @param src The input.
  /// @throws Error if `dst` and `src` overlap, if a declaration `symmetric` is false for the present
  ///         coefficients, or if the physics is a cell functor without that declaration.
  void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("Tvmult", dst, src, Mode::transposed);
  }
  /// Computes dst += Aᵀ src. Collective.
  /// @copydetails Tvmult(Vector<Number> &, const Vector<Number> &) const
  void Tvmult_add(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("Tvmult_add", dst, src, Mode::transposed_add);
  }

  /// Evaluates the physics, linear or not. Collective.
  /// @param r The result, with zero in constrained rows.
  /// @param u The function. Its constrained entries are taken from the constraints, with their
  ///          inhomogeneities.
  /// @throws Error if `r` and `u` overlap.
  void residual(Vector<Number> &r, const Vector<Number> &u) const { apply("residual", r, u, Mode::residual); }

  /// Computes A src in the unconstrained rows, for a solver that zeroes `dst` in a pass of its own.
  /// Collective.
  /// @param dst The result. It must be zero on entry, and its constrained rows stay zero.
  /// @param src The input.
  /// @throws Error if `dst` and `src` overlap.
  void vmult_into_zeros(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("vmult", dst, src, Mode::into_zeros);
  }

  /// Computes the exact diagonal. Collective.
  /// @return The diagonal, with 1 in constrained rows.
  /// @throws Error if the physics is a cell functor.
  Vector<Number> diagonal() const;
  /// Computes the exact diagonal into an existing vector. Collective.
  /// @param diagonal A vector from initialize_dof_vector(). It gets 1 in constrained rows.
  /// @throws Error if the physics is a cell functor.
  void compute_diagonal(Vector<Number> &diagonal) const;

  /// Computes the right-hand side of a linear system. Solve with it, then call Space::distribute().
  /// Collective.
  /// @tparam Loads Numbers or Coefficient.
  /// @param load The volume load f of all components, or of the first.
  /// @param more Nothing, or the load of each further component.
  /// @return (v, f) minus the contribution of inhomogeneous constraints, with 0 in constrained rows.
  /// @throws Error if the number of loads is neither 1 nor the number of components. A physics that is not
  ///         linear is accepted if all constraints are homogeneous.
  template <typename... Loads>
  Vector<Number> right_hand_side(const Coefficient &load, const Loads &...more) const {
    return right_hand_side(std::vector<Coefficient>{load, Coefficient(more)...});
  }
  /// Computes the right-hand side from a list of loads. Collective.
  /// @param loads One load for all components, or one for each.
  /// @return (v, f) minus the contribution of inhomogeneous constraints, with 0 in constrained rows.
  /// @throws Error if `loads` has another size.
  Vector<Number> right_hand_side(const std::vector<Coefficient> &loads) const;

  /// Measures how far the operator is from its transpose. That takes two applications after each change of
  /// the coefficients or the geometry, unless the physics are symmetric for all coefficients. Collective.
  /// @return An estimate of the relative difference, and zero for a proved symmetry.
  /// @throws Error if the operator is not linear.
  double measure_asymmetry() const;

  /// @cond INTERNAL
  /// Collective.
  explicit Operator(detail::OperatorDescriptor descriptor);

  const detail::OperatorDescriptor &get_descriptor() const { return descriptor_; }
  const std::shared_ptr<const detail::CellSpace> &get_space() const { return descriptor_.space; }
  const detail::BoundPhysics &get_physics() const { return descriptor_.physics; }
  const std::vector<Coefficient> &get_coefficients() const { return descriptor_.coefficients; }
  const std::vector<FaceTerm> &get_terms() const { return descriptor_.terms; }
  /// The largest number of components that the physics or a term couples.
  int n_coupled_components() const;
  /// The arguments of get_physics().apply on all cells, with this operator's coefficients.
  detail::LaunchArguments<Number> make_arguments() const;
  /// Throws unless the physics and all terms are linear.
  void require_linear(const char *action) const;
  /// Throws unless the physics has a matrix whose diagonal can be computed.
  void require_diagonal(const char *action) const;
  /// @endcond

private:
  using RunOptions = typename detail::Pipeline<Number>::Options;
  enum class Mode { plain, add, into_zeros, transposed, transposed_add, residual };

  /// A measured error, with the version of the inputs for which it holds.
  struct CachedError {
    std::optional<std::uint64_t> version;
    double value = 0;
  };

  void apply(const char *action, Vector<Number> &dst, const Vector<Number> &src, Mode mode) const;
  void run_cells_and_faces(RunOptions options, bool transposed) const;
  /// The product on the unconstrained rows. Identity rows would hide the errors of an operator with a small
  /// norm.
  ApplyFunction<Number> get_unconstrained_action(bool transposed) const;
  /// Whether `predicate` holds for the BoundPhysics of the cells and of each term.
  template <typename Predicate>
  bool holds_for_all_parts(const Predicate &predicate) const;
  void require_transpose(const char *action) const;
  /// Collective. Compares with the transposed kernels if `transposed`, and otherwise with the operator
  /// itself.
  double measure_transpose_error(CachedError &cache, bool is_proved, bool transposed) const;

  detail::OperatorDescriptor descriptor_;
  detail::CoefficientBinding binding_;
  mutable CachedError asymmetry_, transpose_error_;
  std::unique_ptr<detail::Pipeline<Number>> pipeline_;
  mutable std::vector<detail::FaceOperator<Number>> faces_; ///< One for each term.
  mutable std::unique_ptr<detail::ConstrainedDiagonal> constrained_diagonal_;
};

} // namespace quadrille
