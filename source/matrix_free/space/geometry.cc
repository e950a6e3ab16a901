#include <quadrille/matrix_free/space/geometry.h>

#include "../element/affine_tolerance.h"

namespace quadrille::detail {
namespace {

template <int dim>
using Point = Tensor<double, dim>;

template <int dim>
std::vector<Point<dim>> make_tensor_points(const std::vector<double> &points) {
  const int n = static_cast<int>(points.size());
  std::vector<Point<dim>> all(power(n, dim));
  for (int q = 0; q < power(n, dim); ++q)
    all[q] = Point<dim>::from([&](int d) { return points[q / power(n, d) % n]; });
  return all;
}

/// Factors a Jacobian into a triangle and a rotation. A 2D one is extended to 3D by the unit vector in z.
template <int dim>
std::array<double, dim * dim> factor_jacobian(const Matrix<double, dim> &jacobian) {
  Matrix<double, 3> t{};
  t[2][2] = 1;
  for (int n = 0; n < dim * dim; ++n)
    t[n / dim][n % dim] = jacobian[n / dim][n % dim];
  const auto normalize = [](const Point<3> &v) {
    const Point<3> scaled = v / std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])});
    return scaled / std::sqrt(dot(scaled, scaled));
  };
  // Row d is the image of axis d under the rotation.
  Matrix<double, 3> frame;
  frame[0] = normalize(t[0]);
  frame[1] = normalize(cross(cross(frame[0], t[1]), frame[0]));
  frame[2] = cross(frame[0], frame[1]);

  // These are the products of the entries of the rotation's quaternion, times 4, with the real part last. The
  // row with the largest diagonal entry is an accurate multiple of it.
  Matrix<double, 4> products;
  products[3][3] = 1 + trace(frame);
  int pivot = 3;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      products[i][j] = frame[i][j] + frame[j][i] + (i == j ? 1 - trace(frame) : 0);
    products[i][3] = products[3][i] = frame[(i + 1) % 3][(i + 2) % 3] - frame[(i + 2) % 3][(i + 1) % 3];
    pivot = products[i][i] > products[pivot][pivot] ? i : pivot;
  }
  const Point<4> &q = products[pivot];
  const double scale = q[3] + std::copysign(std::sqrt(dot(q, q)), q[3]);

  std::array<double, dim * dim> values{};
  double *next = values.data();
  for (int d = 0; d < dim; ++d)
    for (int e = 0; e <= d; ++e)
      *next++ = dot(t[d], frame[e]);
  for (int e = dim == 3 ? 0 : 2; e < 3; ++e)
    *next++ = q[e] / scale;
  return values;
}

/// The mapping of one cell.
template <int dim>
class CellMap {
public:
  CellMap(const CellMaps &maps, int cell, const std::vector<Point<dim>> &points) : points_(&points) {
    const double rounding_error = compute_monomials<dim>(maps, cell, monomials_);
    const double tolerance = detail::get_affine_tolerance<dim>(monomials_, rounding_error);
    for (int m = 0; m < power(2, dim); ++m)
      for (int d = 0; d < dim; ++d) {
        if ((m & (m - 1)) != 0 && !(std::abs(monomials_[m][d]) <= tolerance))
          kind = CellKind::multilinear;
      }
    if (maps.is_curved(cell)) {
      kind = CellKind::curved;
      jacobians_ = &maps.jacobians[maps.curved[cell] * points.size() * dim * dim];
    }
  }

  const Point<dim> &get_monomial(int m) const { return monomials_[get_monomial_directions(dim, m)]; }

  Matrix<double, dim> get_jacobian(std::size_t q) const {
    if (kind != CellKind::curved)
      return compute_multilinear_jacobian<dim>(monomials_, (*points_)[q]);
    return Matrix<double, dim>::from(
        [&](int d) { return Point<dim>::from([&](int e) { return jacobians_[(q * dim + d) * dim + e]; }); });
  }

  /// A positive lower bound of the determinant at the points, or a determinant that is not positive.
  double bound_determinant() const {
    if (kind != CellKind::curved) {
      // In the frame of the first corner's edges the Jacobian is I + E, and regular while E's column sums are
      // below 1.
      const auto edges = Matrix<double, dim>::from([&](int d) { return get_monomial(d); });
      const auto frame = cofactors(edges);
      const double volume = determinant(edges);
      double distortion = 0;
      for (int m = dim; m < n_monomials(dim) && kind != CellKind::affine; ++m)
        for (int d = 0; d < dim; ++d)
          distortion += std::abs(dot(frame[d], get_monomial(m)));
      if (distortion < 0.75 * volume)
        return volume * std::pow(0.25, dim);
    }
    double min_determinant = std::numeric_limits<double>::max();
    for (std::size_t q = 0; q < points_->size(); ++q) {
      const double value = determinant(get_jacobian(q));
      if (!(value > 0 && std::isfinite(value)))
        return value > 0 ? std::nan("") : value;
      min_determinant = std::min(min_determinant, value);
    }
    return min_determinant;
  }

  /// Integrates with `weights` in each direction.
  double compute_volume(const std::vector<double> &weights) const {
    double sum = 0;
    for (std::size_t q = 0; q < points_->size(); ++q) {
      double term = determinant(get_jacobian(q));
      for (std::size_t d = 0, rest = q; d < dim; ++d, rest /= weights.size())
        term *= weights[rest % weights.size()];
      sum += term;
    }
    return sum;
  }

  Point<dim> compute_center() const {
    return differentiate_multilinear<dim>(monomials_, Point<dim>::from([](int) { return 0.5; }), 0);
  }

  CellKind kind = CellKind::affine;

private:
  const std::vector<Point<dim>> *points_;
  Point<dim> monomials_[power(2, dim)];
  const double *jacobians_ = nullptr;
};

/// Padding repeats the first cell of its block.
int get_cell_or_padding(const CellOrder &order, int table_index) {
  return order.cells[order.cells[table_index] >= 0 ? table_index : table_index / order.block * order.block];
}

} // namespace

Geometry::Geometry(const Element &element, const CellOrder &order, CellMaps maps)
    : dim_(element.get_dim()), points_(element.basis.points), maps_(std::move(maps)) {
  const Basis &basis = element.basis;
  if (dim_ == 2)
    build<2>(basis, order);
  else
    build<3>(basis, order);
  if (reads_vertices(static_cast<int>(basis.nodes.size())))
    share_vertices(order);
  maps_.jacobians = std::vector<double>();
  maps_.get_cell_name = nullptr;
}

template <int dim>
void Geometry::build(const Basis &basis, const CellOrder &order) {
  const std::vector<Point<dim>> points = make_tensor_points<dim>(basis.points);
  const int block = order.block, n_points = static_cast<int>(points.size());

  std::vector<CellKind> kinds(order.size() / block, CellKind::affine);
  for (int table_index = 0; table_index < order.size(); ++table_index) {
    if (order.cells[table_index] < 0)
      continue;
    const CellMap<dim> map(maps_, order.cells[table_index], points);
    const double min_determinant = map.bound_determinant();
    if (!(min_determinant > 0)) {
      const Point<dim> x = map.compute_center();
      fail("cell ", maps_.get_cell_name(order.cells[table_index]), " at (", x[0], ", ", x[1],
           dim == 3 ? ", " : "", dim == 3 ? std::to_string(x[dim - 1]) : "",
           ") is inverted or degenerate: its Jacobian determinant is ", min_determinant,
           " at a quadrature point. Repair the mesh or the mapping.");
    }
    fits_float_ &= min_determinant > 1e-32 && min_determinant < 1e30;
    ++cell_counts_[static_cast<int>(map.kind)];
    if (map.kind == CellKind::curved) {
      curved_volumes_.resize(maps_.positions.size() / (n_points * dim));
      curved_volumes_[maps_.curved[order.cells[table_index]]] = map.compute_volume(basis.weights);
    }
    kinds[table_index / block] = std::max(kinds[table_index / block], map.kind);
  }
  // A few affine blocks are not worth a lookup in every block.
  if (cell_counts_[2] == 0 && std::ranges::count(kinds, CellKind::affine) * 8 < std::ptrdiff_t(kinds.size()))
    std::ranges::fill(kinds, CellKind::multilinear);

  const auto get_length = [&](CellKind kind) {
    return get_geometry_length(dim, static_cast<int>(basis.nodes.size()),
                               static_cast<int>(basis.points.size()), kind);
  };
  std::vector<std::int64_t> blocks;
  std::int64_t size = 0;
  for (const CellKind kind : kinds) {
    kind_ = blocks.empty() || kind == kind_ ? kind : CellKind::per_block;
    blocks.push_back(4 * size + static_cast<int>(kind));
    size += get_length(kind) * block;
  }

  std::vector<double> values(size);
  for (int table_index = 0; table_index < order.size(); ++table_index) {
    const CellKind kind = kinds[table_index / block];
    if (get_length(kind) == 0)
      continue;
    const CellMap<dim> map(maps_, get_cell_or_padding(order, table_index), points);
    double *out = &values[blocks[table_index / block] / 4 + table_index % block];
    if (kind == CellKind::multilinear) {
      for (int n = 0; n < get_length(kind); ++n)
        out[n * block] = map.get_monomial(n / dim)[n % dim];
      continue;
    }
    const int n_jacobians = kind == CellKind::curved ? n_points : 1;
    for (int q = 0; q < n_jacobians; ++q) {
      const Matrix<double, dim> jacobian = map.get_jacobian(q);
      const auto factors = factor_jacobian(jacobian);
      for (int n = 0; n < dim * dim; ++n)
        out[(n * n_jacobians + q) * block] = factors[n];
      if (kind == CellKind::curved)
        out[(dim * dim * n_points + q) * block] = determinant(jacobian);
    }
  }
  values_ = MixedPrecisionArray("geometry", values);
  if (kind_ == CellKind::per_block)
    blocks_ = {"geometry blocks", blocks};
}

// Vertices are numbered in the order of their first use, so that reads are sequential.
void Geometry::share_vertices(const CellOrder &order) {
  const int n_corners = power(2, dim_);
  std::vector<int> renumbered(maps_.vertices.size() / dim_, -1), corners(order.cells.size() * n_corners);
  std::vector<double> vertices;
  vertices.reserve(maps_.vertices.size());
  for (int table_index = 0; table_index < order.size(); ++table_index)
    for (int v = 0; v < n_corners; ++v) {
      const std::size_t vertex =
          maps_.corners[std::size_t(get_cell_or_padding(order, table_index)) * n_corners + v];
      if (renumbered[vertex] < 0) {
        renumbered[vertex] = static_cast<int>(vertices.size() / dim_);
        std::copy_n(&maps_.vertices[vertex * dim_], dim_, std::back_inserter(vertices));
      }
      corners[get_cell_offset(table_index, n_corners, order.block) + v * order.block] = renumbered[vertex];
    }
  corners_ = {"cell corners", corners};
  vertices_ = {"vertices", vertices};
}

double Geometry::compute_volume(int cell) const {
  if (maps_.is_curved(cell))
    return curved_volumes_[maps_.curved[cell]];
  // Two Gauss points are exact for a multilinear cell.
  const double offset = 0.5 / std::sqrt(3.);
  static const auto in_2d = make_tensor_points<2>({0.5 - offset, 0.5 + offset});
  static const auto in_3d = make_tensor_points<3>({0.5 - offset, 0.5 + offset});
  return dim_ == 2 ? CellMap<2>(maps_, cell, in_2d).compute_volume({0.5, 0.5})
                   : CellMap<3>(maps_, cell, in_3d).compute_volume({0.5, 0.5});
}

void Geometry::compute_positions(int cell, std::span<double> coordinates) const {
  const int n = static_cast<int>(points_.size()), n_corners = power(2, dim_);
  if (const std::size_t size = power(n, dim_) * dim_; maps_.is_curved(cell)) {
    std::copy_n(&maps_.positions[maps_.curved[cell] * size], size, coordinates.begin());
    return;
  }
  const auto interpolate = [](double a, double b, double t) { return a + t * (b - a); };
  for (int d = 0; d < dim_; ++d) {
    double corner[8];
    for (int v = 0; v < 8; ++v)
      corner[v] =
          maps_
              .vertices[std::size_t(maps_.corners[std::size_t(cell) * n_corners + v % n_corners]) * dim_ + d];
    double *out = &coordinates[d];
    for (int k = 0; k < (dim_ == 3 ? n : 1); ++k)
      for (const double y : points_) {
        const auto interpolate_side = [&](int v) {
          return interpolate(interpolate(corner[v], corner[v + 4], points_[k]),
                             interpolate(corner[v + 2], corner[v + 6], points_[k]), y);
        };
        const double left = interpolate_side(0), right = interpolate_side(1);
        for (int i = 0; i < n; ++i, out += dim_)
          *out = interpolate(left, right, points_[i]);
      }
  }
}

} // namespace quadrille::detail
