#include <quadrille/matrix_free/space/position_cache.h>

namespace quadrille::detail {
namespace {

Coefficients tabulate_positions(const std::shared_ptr<const PointSet> &points) {
  const int dim = points->get_arrangement().dim, n_points = points->get_arrangement().points_per_cell;
  std::vector<double> coordinates(n_points * dim);
  return Coefficient::tabulate(points, CoefficientKind::per_point, dim,
                               [&](int cell, std::span<double> values) {
                                 points->compute_positions(cell, coordinates);
                                 for (int k = 0; k < n_points * dim; ++k)
                                   values[k % dim * n_points + k / dim] = coordinates[k];
                               });
}

} // namespace

const Coefficients &PositionCache::get(const std::shared_ptr<const PointSet> &points) {
  if (positions_.empty())
    positions_ = tabulate_positions(points);
  return positions_;
}

void PositionCache::update(const std::shared_ptr<const PointSet> &points) {
  if (!positions_.empty())
    assign(positions_, tabulate_positions(points));
}

} // namespace quadrille::detail
