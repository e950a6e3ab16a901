// The geometry table of a cell group.
#pragma once

#include <quadrille/matrix_free/dofs/cell_order.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace quadrille::detail {

/// Classifies the cells as affine, multilinear or curved, and stores for each block only what its kind needs.
class Geometry {
public:
  /// Throws if a cell is inverted at a quadrature point.
  Geometry(const Element &element, const CellOrder &order, CellMaps maps);

  template <typename Number>
  GeometryTable<Number> get_table() const {
    require(std::is_same_v<Number, double> || fits_float_,
            "the cells are too small or too large for float. Scale the mesh, or use double.");
    return {kind_, values_.data<Number>(), blocks_.data(), corners_.data(), vertices_.data()};
  }

  /// Writes dim coordinates for each quadrature point of a cell.
  void compute_positions(int cell, std::span<double> coordinates) const;

  double compute_volume(int cell) const;

  /// The input, without Jacobians and cell names.
  const CellMaps &get_maps() const { return maps_; }

  /// The number of this rank's cells of each CellKind.
  const std::array<int, 3> &get_cell_counts() const { return cell_counts_; }

  std::size_t get_device_bytes() const {
    return values_.get_bytes() + blocks_.get_bytes() + corners_.get_bytes() + vertices_.get_bytes();
  }

private:
  template <int dim>
  void build(const Basis &basis, const CellOrder &order);
  void share_vertices(const CellOrder &order);

  int dim_;
  std::vector<double> points_;
  CellMaps maps_;
  std::vector<double> curved_volumes_;
  std::array<int, 3> cell_counts_{};
  bool fits_float_ = true;
  CellKind kind_ = CellKind::affine;
  MixedPrecisionArray values_{"geometry"};
  DeviceArray<std::int64_t> blocks_;
  DeviceArray<int> corners_;
  DeviceArray<double> vertices_;
};

/// The multilinear map with those monomials at a point of the unit cell, differentiated in the directions
/// that have a bit in `directions`.
template <int dim>
Tensor<double, dim> differentiate_multilinear(const Tensor<double, dim> *monomials,
                                              const Tensor<double, dim> &point, int directions) {
  Tensor<double, dim> sum{};
  for (int m = 0; m < power(2, dim); ++m) {
    double factor = (m & directions) == directions ? 1 : 0;
    for (int d = 0; d < dim; ++d)
      factor *= ((m & ~directions) >> d & 1) != 0 ? point[d] : 1;
    sum = sum + factor * monomials[m];
  }
  return sum;
}

/// Row d is the derivative in direction d.
template <int dim>
Matrix<double, dim> compute_multilinear_jacobian(const Tensor<double, dim> *monomials,
                                                 const Tensor<double, dim> &point) {
  return Matrix<double, dim>::from(
      [&](int d) { return differentiate_multilinear<dim>(monomials, point, 1 << d); });
}

/// Fills 2^dim monomials, indexed by their directions. Returns the size of the rounding errors in each.
template <int dim>
double compute_monomials(const CellMaps &maps, int cell, Tensor<double, dim> *monomials) {
  double largest = 0;
  for (int v = 0; v < power(2, dim); ++v)
    for (int d = 0; d < dim; ++d) {
      monomials[v][d] =
          maps.vertices[std::size_t(maps.corners[std::size_t(cell) * power(2, dim) + v]) * dim + d];
      largest = std::max(largest, std::abs(monomials[v][d]));
    }
  convert_corners_to_monomials(monomials);
  return 4 * std::numeric_limits<double>::epsilon() * largest;
}

} // namespace quadrille::detail
