// Keeps a geometry valid for float kernels when it is replaced.
#pragma once

#include <quadrille/matrix_free/tables.h>

#include <utility>

namespace quadrille::detail {

/// Holds a Geometry or a FaceGeometry, and records whether a float kernel has used it.
template <typename Tables>
class TrackedGeometry {
public:
  explicit TrackedGeometry(Tables geometry) : geometry_(std::move(geometry)) {}

  const Tables &get() const { return geometry_; }

  template <typename Number>
  GeometryTable<Number> get_table() const {
    const GeometryTable<Number> table = geometry_.template get_table<Number>();
    is_used_in_float_ |= std::is_same_v<Number, float>;
    return table;
  }

  /// Converts `replacement` to float if needed, which throws if it is out of range. Call it before replace(),
  /// so that the error arises on all ranks and changes nothing.
  Tables prepare(Tables replacement) const {
    if (is_used_in_float_)
      replacement.template get_table<float>();
    return replacement;
  }

  void replace(Tables replacement) { geometry_ = std::move(replacement); }

private:
  Tables geometry_;
  mutable bool is_used_in_float_ = false;
};

} // namespace quadrille::detail
