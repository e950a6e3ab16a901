// Specializations of deal.II's internals, which its PreconditionChebyshev, LinearOperator, Multigrid and
// TimeStepping need to accept Quadrille's operators and vectors.
#pragma once

#include <quadrille/dealii/vector.h>
#include <quadrille/dealii/version.h>
#include <quadrille/solvers/chebyshev.h>

#include <deal.II/base/time_stepping.templates.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/linear_operator.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/multigrid/multigrid.templates.h>
#if QUADRILLE_DEAL_II_HAS_MG_BASE_TEMPLATES
#include <deal.II/multigrid/mg_base.templates.h>
#endif

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace quadrille::detail {

/// Replaces deal.II's ObserverPointer, whose pointee must derive from a deal.II class. Operators and matrices
/// are in layers that do not include deal.II.
template <typename T>
class UncheckedObserverPointer {
public:
  UncheckedObserverPointer(T *object = nullptr, const std::string & /*observer_id*/ = {})
      : object_(object) {}                 // NOLINT
  operator T *() const { return object_; } // NOLINT
  T *operator->() const { return object_; }
  T *get() const { return object_; }

private:
  T *object_;
};

/// Sets `jacobi` to the inverse diagonal of `A`, unless the user has supplied one of the right size.
template <typename V, typename Matrix>
void initialize_jacobi_preconditioner(const Matrix &A, std::shared_ptr<dealii::DiagonalMatrix<V>> &jacobi) {
  if (jacobi && jacobi->m() == A.m())
    return;
  const auto inverse = Jacobi(A).get_inverse_diagonal();
  jacobi = std::make_shared<dealii::DiagonalMatrix<V>>();
  A.initialize_dof_vector(jacobi->get_vector());
  if constexpr (std::is_same_v<V, Vector<typename V::value_type>>)
    jacobi->get_vector() = inverse;
  else
    export_owned_entries(std::span(jacobi->get_vector().begin(), inverse.locally_owned_size()), inverse);
}

/// Sets the initial guess of the eigenvalue estimate as deal.II does: the index modulo 11, minus the mean.
template <typename Number>
void set_eigenvalue_initial_guess(Vector<Number> &vector) {
  std::vector<Number> entries(vector.locally_owned_size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = (vector.layout()->get_first_owned() + i) % 11;
  vector.from_host(entries);
  vector.add(-vector.mean_value());
}

/// Sets the entries at those global `indices` to zero that are locally owned.
template <typename Number>
void zero_owned_entries(const std::vector<dealii::types::global_dof_index> &indices, Vector<Number> &vector) {
  if (indices.empty())
    return;
  std::vector<Number> entries = vector.to_host();
  const OwnedRange owned = vector.locally_owned_elements();
  for (const GlobalIndex index : indices)
    if (owned.is_element(index))
      entries[owned.get_local_index(index)] = 0;
  upload(vector.data(), entries.data(), entries.size());
}

} // namespace quadrille::detail

DEAL_II_NAMESPACE_OPEN

template <typename T, typename P>
class QUADRILLE_DEAL_II_OBSERVER_POINTER<const quadrille::Operator<T>, P>
    : public quadrille::detail::UncheckedObserverPointer<const quadrille::Operator<T>> {
  using quadrille::detail::UncheckedObserverPointer<const quadrille::Operator<T>>::UncheckedObserverPointer;
};
template <quadrille::Format format, typename T, typename P>
class QUADRILLE_DEAL_II_OBSERVER_POINTER<const quadrille::MatrixAs<format, T>, P>
    : public quadrille::detail::UncheckedObserverPointer<const quadrille::MatrixAs<format, T>> {
  using quadrille::detail::UncheckedObserverPointer<
      const quadrille::MatrixAs<format, T>>::UncheckedObserverPointer;
};

template <typename T>
class internal::LinearOperatorImplementation::ReinitHelper<quadrille::Vector<T>> {
public:
  template <typename Matrix>
  static void reinit_range_vector(const Matrix &matrix, quadrille::Vector<T> &v, bool omit_zeroing) {
    if constexpr (requires { &Matrix::initialize_range_vector; })
      matrix.initialize_range_vector(v);
    else
      reinit_domain_vector(matrix, v, omit_zeroing);
  }
  template <typename Matrix>
  static void reinit_domain_vector(const Matrix &matrix, quadrille::Vector<T> &v, bool omit_zeroing) {
    if constexpr (requires { &Matrix::layout; })
      v.reinit(matrix.layout(), omit_zeroing);
    else
      matrix.initialize_dof_vector(v);
  }
};

// deal.II calls these functions by qualified name, so an overload would be found only if it were declared
// before deal.II's header. Specializations are independent of the include order.
#define QUADRILLE_SPECIALIZE_JACOBI(Matrix, Base, V, T)                                                      \
  template <>                                                                                                \
  inline void internal::PreconditionChebyshevImplementation::initialize_preconditioner(                      \
      const quadrille::Matrix<T> &A, std::shared_ptr<dealii::DiagonalMatrix<V<T>>> &jacobi) {                \
    quadrille::detail::initialize_jacobi_preconditioner(static_cast<const quadrille::Base<T> &>(A), jacobi); \
  }
#define QUADRILLE_SPECIALIZE_CHEBYSHEV(T)                                                                    \
  QUADRILLE_SPECIALIZE_JACOBI(Operator, Operator, quadrille::Vector, T)                                      \
  QUADRILLE_SPECIALIZE_JACOBI(Operator, Operator, Vector, T)                                                 \
  QUADRILLE_SPECIALIZE_JACOBI(Operator, Operator, LinearAlgebra::distributed::Vector, T)                     \
  QUADRILLE_SPECIALIZE_JACOBI(Csr, SparseMatrix, quadrille::Vector, T)                                       \
  QUADRILLE_SPECIALIZE_JACOBI(Msr, SparseMatrix, quadrille::Vector, T)                                       \
  QUADRILLE_SPECIALIZE_JACOBI(BlockDiagonalMsr, SparseMatrix, quadrille::Vector, T)                          \
  QUADRILLE_SPECIALIZE_JACOBI(BlockMsr, SparseMatrix, quadrille::Vector, T)                                  \
  QUADRILLE_SPECIALIZE_JACOBI(EdgeMatrix, SparseMatrix, quadrille::Vector, T)                                \
  QUADRILLE_SPECIALIZE_JACOBI(SymmetricEdgeMatrix, SparseMatrix, quadrille::Vector, T)                       \
  template <>                                                                                                \
  inline void QUADRILLE_DEAL_II_EIGENVALUE_NAMESPACE::set_initial_guess(quadrille::Vector<T> &vector) {      \
    quadrille::detail::set_eigenvalue_initial_guess(vector);                                                 \
  }                                                                                                          \
  template <>                                                                                                \
  inline void internal::AffineConstraintsImplementation::set_zero_all(                                       \
      const std::vector<types::global_dof_index> &indices, quadrille::Vector<T> &vector) {                   \
    quadrille::detail::zero_owned_entries(indices, vector);                                                  \
  }
QUADRILLE_SPECIALIZE_CHEBYSHEV(float)
QUADRILLE_SPECIALIZE_CHEBYSHEV(double)

#if !QUADRILLE_DEAL_II_HAS_MG_BASE_TEMPLATES
// Without mg_base.templates.h, deal.II defines these two members only for its own vector types.
#define QUADRILLE_SPECIALIZE_MULTIGRID_BASES(V)                                                              \
  template <>                                                                                                \
  inline void MGSmootherBase<V>::apply(const unsigned int level, V &u, const V &rhs) const {                 \
    smooth(level, u = 0, rhs);                                                                               \
  }                                                                                                          \
  template <>                                                                                                \
  inline void MGTransferBase<V>::prolongate_and_add(const unsigned int level, V &dst, const V &src) const {  \
    V correction(dst.layout());                                                                              \
    prolongate(level, correction, src);                                                                      \
    dst += correction;                                                                                       \
  }
QUADRILLE_SPECIALIZE_MULTIGRID_BASES(quadrille::Vector<float>)
QUADRILLE_SPECIALIZE_MULTIGRID_BASES(quadrille::Vector<double>)
#endif

DEAL_II_NAMESPACE_CLOSE

#undef QUADRILLE_SPECIALIZE_CHEBYSHEV
#undef QUADRILLE_SPECIALIZE_JACOBI
#undef QUADRILLE_SPECIALIZE_MULTIGRID_BASES
