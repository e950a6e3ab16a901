/// @file
/// Scalar fields that the library owns, and passes to a physics at each quadrature point.
#pragma once

#include <quadrille/matrix_free/space/point_set.h>
#include <quadrille/matrix_free/tables.h>

namespace quadrille {

class Coefficients;
namespace detail {
class CoefficientBinding;
}

/// A constant, or a table from Space::tabulate(), Faces::tabulate() or a related function. Copies, those in
/// operators too, refer to the same field.
/// @ingroup operators
class Coefficient {
public:
  /// Makes a constant.
  /// @param constant The value. If it is not finite, the first collective call that uses it throws on all
  ///                 ranks.
  Coefficient(double constant = 0); // NOLINT(google-explicit-constructor)
  /// Makes a second reference to a field.
  /// @param other The first reference.
  Coefficient(const Coefficient &other) = default;
  /// Makes this variable refer to another field.
  /// @param other A reference to that field.
  /// @return This variable.
  /// @throws Error if an operator uses the present field and could use `other`, because that operator would
  ///         keep the old values. Call assign() instead.
  Coefficient &operator=(const Coefficient &other);

  /// Copies values into the field; operators that have this coefficient use them from now on. Collective.
  /// @param other The new values, of any kind.
  /// @throws Error if `other` is a table of another space, is stale, or is out of range.
  void assign(const Coefficient &other);

  /// @return Whether the field is constant, or has a value for each cell or for each quadrature point.
  CoefficientKind get_kind() const;
  /// Downloads the values.
  /// @return The constant; or a value for each locally owned cell, or for each point of each, in deal.II's
  ///         order of the cells.
  /// @throws Error if the space no longer exists, or if the values are stale gradients.
  std::vector<double> to_host() const;
  /// @return A counter that increases whenever the values change, and is equal on all ranks.
  std::uint64_t get_version() const;

  /// @cond INTERNAL
  /// Writes the values of a cell, table after table: one each, or one for each point.
  using CellFunction = std::function<void(int cell, std::span<double> values)>;

  /// Collective. `count` tables of the values from `function`.
  static Coefficients tabulate(const std::shared_ptr<const detail::PointSet> &points, CoefficientKind kind,
                               int count, const CellFunction &function);
  /// Collective. `count` tables of zeros.
  static Coefficients make_zeros(const std::shared_ptr<const detail::PointSet> &points, int count,
                                 CoefficientKind kind = CoefficientKind::per_point);

  /// Throws if the table belongs to other points, or if the values are stale or not finite.
  template <typename Number>
  detail::CoefficientTable<Number> get_table(const detail::PointSet &points) const;
  /// Call it after a kernel has written to the table in double.
  void mark_modified() const;
  /// Declares that the values are valid only for the present geometry of `source`, as gradients are.
  void set_geometry_source(const std::shared_ptr<const detail::PointSet> &source) const;

private:
  friend class Coefficients;
  friend class detail::CoefficientBinding;
  struct State;

  void require_rebindable(const Coefficient &other) const;

  std::shared_ptr<State> state_;
  /// @endcond
};

/// The components of a vector field, or of a matrix field row by row.
/// @ingroup operators
class Coefficients : public std::vector<Coefficient> {
public:
  using vector::vector;
  /// Makes an empty list.
  Coefficients() = default;
  /// Converts a `std::vector`.
  /// @param entries The components.
  Coefficients(std::vector<Coefficient> entries) // NOLINT(google-explicit-constructor)
      : vector(std::move(entries)) {}
  /// Makes second references to the fields of a list.
  /// @param other That list.
  Coefficients(const Coefficients &other) = default;
  /// Makes the entries refer to other fields.
  /// @param other References to those fields.
  /// @return This list.
  /// @throws Error, and changes no entry, if Coefficient::operator=() would throw for any entry.
  Coefficients &operator=(const Coefficients &other);
};

/// Calls Coefficient::assign() for each component. Collective.
/// @param to The fields to change.
/// @param from The new values.
/// @throws Error if the sizes differ, and as Coefficient::assign().
/// @ingroup operators
void assign(std::vector<Coefficient> &to, const std::vector<Coefficient> &from);

namespace detail {

/// While it or a copy exists, the coefficients count as used by an operator on `points`.
class CoefficientBinding {
public:
  CoefficientBinding() = default;
  CoefficientBinding(std::shared_ptr<const PointSet> points, const std::vector<Coefficient> &coefficients);

private:
  std::shared_ptr<const PointSet> token_;
};

} // namespace detail
} // namespace quadrille
