// The coordinates of the quadrature points, as coefficients.
#pragma once

#include <quadrille/matrix_free/coefficient.h>

namespace quadrille::detail {

/// Tabulates them at the first request. Both functions are collective.
class PositionCache {
public:
  const Coefficients &get(const std::shared_ptr<const PointSet> &points);
  /// Call it after the geometry has changed. Operators that have the coefficients use the new values.
  void update(const std::shared_ptr<const PointSet> &points);

private:
  Coefficients positions_;
};

} // namespace quadrille::detail
