/// @file
/// A matrix-free operator between two spaces on one mesh.
#pragma once

#include <quadrille/matrix_free/execution/bound_physics.h>
#include <quadrille/matrix_free/execution/rectangular_tables.h>

namespace quadrille {

/// The matrix B of a bilinear form whose trial and test functions are in different spaces.
/// make_rectangular_operator() creates it. A product is one kernel, on the geometry tables of one of the
/// spaces.
///
/// The constraints of both spaces are eliminated: constrained rows and constrained columns are zero. One
/// thread at a time may use an operator. Every product throws an Error if a vector does not have the size and
/// partition of its space, if the vectors overlap, or after Space::reinit() of either space.
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number = double>
class RectangularOperator {
public:
  using value_type = Number; ///< The type of an entry.

  /// @return The global number of rows, which is that of the DoFs of the test space.
  std::size_t m() const { return test_->layout()->size(); }
  /// @return The global number of columns, which is that of the DoFs of the trial space.
  std::size_t n() const { return trial_->layout()->size(); }
  /// Gives a vector the layout of the test space, and sets it to zero.
  /// @param vector The vector to resize.
  void initialize_range_vector(Vector<Number> &vector) const { vector.reinit(test_->layout()); }
  /// Gives a vector the layout of the trial space, and sets it to zero.
  /// @param vector The vector to resize.
  void initialize_dof_vector(Vector<Number> &vector) const { vector.reinit(trial_->layout()); }

  /// Computes dst = B src. Collective.
  /// @param dst A vector of the test space.
  /// @param src A vector of the trial space.
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const { apply("vmult", dst, src, {}); }
  /// Computes dst += B src. Collective.
  /// @copydetails vmult()
  void vmult_add(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("vmult_add", dst, src, {.add = true});
  }
  /// Computes dst = Bᵀ src. Collective.
  /// @param dst A vector of the trial space.
  /// @param src A vector of the test space.
  void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("Tvmult", dst, src, {.transposed = true});
  }
  /// Computes dst += Bᵀ src. Collective.
  /// @copydetails Tvmult()
  void Tvmult_add(Vector<Number> &dst, const Vector<Number> &src) const {
    apply("Tvmult_add", dst, src, {.transposed = true, .add = true});
  }
  /// Evaluates the form on a function with its boundary values. Collective.
  /// @param r A vector of the test space. It gets zero in constrained rows.
  /// @param u A vector of the trial space. Its constrained entries are taken from the constraints, with their
  ///          inhomogeneities.
  void residual(Vector<Number> &r, const Vector<Number> &u) const {
    apply("residual", r, u, {.inhomogeneous = true});
  }

  /// @cond INTERNAL
  /// Collective.
  RectangularOperator(std::shared_ptr<const detail::CellSpace> test,
                      std::shared_ptr<const detail::CellSpace> trial, detail::BoundPhysics physics,
                      std::vector<Coefficient> coefficients);
  /// @endcond

private:
  struct Mode {
    bool transposed = false, add = false, inhomogeneous = false;
  };

  /// The tables and buffers, which one collective step allocates.
  struct Workspace {
    Workspace(const detail::CellSpace &test, const detail::CellSpace &trial);

    detail::RectangularTables tables;
    detail::Pipeline<Number> test_pipeline, trial_pipeline;
    DeviceArray<Number> cell_results;
  };

  detail::LaunchArguments<Number> make_arguments(bool transposed) const;
  void apply(const char *action, Vector<Number> &dst, const Vector<Number> &src, Mode mode) const;

  std::shared_ptr<const detail::CellSpace> test_, trial_, integration_space_;
  detail::BoundPhysics physics_;
  std::vector<Coefficient> coefficients_;
  detail::CoefficientBinding binding_;
  std::unique_ptr<Workspace> workspace_;
};

} // namespace quadrille
