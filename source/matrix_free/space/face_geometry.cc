#include <quadrille/matrix_free/space/face_geometry.h>

#include "../element/affine_tolerance.h"

#include <quadrille/matrix_free/space/geometry.h>

namespace quadrille {
namespace {

template <int dim>
using Point = Tensor<double, dim>;

/// The face's coordinates of a quadrature point.
std::pair<double, double> point_of(const std::vector<double> &points, std::size_t q) {
  return {points[q % points.size()], points[q / points.size()]};
}

/// One side of a face.
template <int dim>
class SideMap {
public:
  void reinit(const FaceMaps &maps, const FaceSide &side, const std::vector<double> &points) {
    const int n_owned = static_cast<int>(maps.owned.corners.size() >> dim);
    const CellMaps &cells = side.cell < n_owned ? maps.owned : maps.ghosts;
    const int cell = side.cell < n_owned ? side.cell : side.cell - n_owned;
    points_ = &points;
    const Point<dim> origin = side.unit_point<dim>(0, 0);
    steps_ = Matrix<double, dim>::from([&](int t) {
      return side.unit_point<dim>(t == 0, dim == 3 && t == 1, t == dim - 1 ? -1 : 0) - origin;
    });

    // The tangents at the corners give their polynomials.
    Point<dim> monomials[power(2, dim)], terms[dim][n_corners];
    noise_ = compute_monomials<dim>(cells, cell, monomials);
    const double tolerance = detail::get_affine_tolerance<dim>(monomials, noise_);
    for (int v = 0; v < n_corners; ++v) {
      const Point<dim> corner = side.unit_point<dim>(v & 1, v >> 1);
      corners[v] = differentiate_multilinear<dim>(monomials, corner, 0);
      const Matrix<double, dim> tangents = steps_ * compute_multilinear_jacobian<dim>(monomials, corner);
      for (int t = 0; t < dim; ++t)
        terms[t][v] = tangents[t];
    }
    kind = CellKind::affine;
    for (int t = 0; t < dim; ++t) {
      for (int bit = 1; bit < n_corners; bit *= 2)
        for (int v = 0; v < n_corners; ++v)
          if ((v & bit) != 0)
            terms[t][v] = terms[t][v] - terms[t][v - bit];
      for (int v = 0; v < n_corners; ++v)
        if (const int term = get_face_term_index(dim, t, v); term >= 0) {
          vectors[term] = terms[t][v];
          if (v > 0 && !(dot(terms[t][v], terms[t][v]) <= tolerance * tolerance))
            kind = CellKind::multilinear;
        }
    }

    if (maps.evaluate && !cells.curved.empty() && cells.curved[cell] >= 0) {
      kind = CellKind::curved;
      std::vector<double> unit;
      for (int q = 0; q < power(static_cast<int>(points.size()), dim - 1); ++q) {
        const auto [a, b] = point_of(points, q);
        const Point<dim> x = side.unit_point<dim>(a, b);
        unit.insert(unit.end(), x.entries, x.entries + dim);
      }
      positions.resize(unit.size());
      curved_.resize(unit.size() * dim);
      maps.evaluate(side, unit, curved_.data(), positions.data());
    }
  }

  Matrix<double, dim> tangents(int q) const {
    if (kind == CellKind::curved)
      return steps_ * Matrix<double, dim>::from([&](int d) {
               return Point<dim>::from([&](int e) { return curved_[(q * dim + d) * dim + e]; });
             });
    const std::pair<double, double> at = point_of(*points_, q);
    return Matrix<double, dim>::from([&](int t) {
      Point<dim> sum{};
      for (int v = 0; v < n_corners; ++v)
        if (const int term = get_face_term_index(dim, t, v); term >= 0)
          sum = sum + ((v & 1) != 0 ? at.first : 1) * (v > 1 ? at.second : 1) * vectors[term];
      return sum;
    });
  }

  /// Whether the multilinear maps of two sides have the same tangents along the face, to rounding.
  bool agrees_with(const SideMap &other) const {
    for (int v = 0; v < n_corners; ++v) {
      const Point<dim> gap = (corners[v] - corners[0]) - (other.corners[v] - other.corners[0]);
      if (!(std::sqrt(dot(gap, gap)) <= 2 * (noise_ + other.noise_)))
        return false;
    }
    return true;
  }

  /// Of the face's coordinates in the unit cell: 1 or -1.
  double handedness() const { return determinant(steps_) > 0 ? 1 : -1; }

  static constexpr int n_corners = power(2, dim - 1);
  CellKind kind = CellKind::affine;
  Point<dim> corners[n_corners], vectors[n_monomials(dim)];
  std::vector<double> positions;

private:
  const std::vector<double> *points_ = nullptr;
  double noise_ = 0;
  Matrix<double, dim> steps_; ///< In the unit cell, for each of the face's coordinates.
  std::vector<double> curved_;
};

} // namespace

FaceGeometry::FaceGeometry(int dim, const std::vector<double> &points, int n_sides,
                           const std::vector<FaceSide> &sides, const FaceMaps &maps)
    : dim_(dim), points_(points) {
  if (dim == 2)
    build<2>(n_sides, sides, maps);
  else
    build<3>(n_sides, sides, maps);
}

template <int dim>
void FaceGeometry::build(int n_sides, const std::vector<FaceSide> &sides, const FaceMaps &maps) {
  constexpr int block = faces_per_block;
  const int points_1d = static_cast<int>(points_.size()), n_points = power(points_1d, dim - 1);
  const auto check = [&](const SideMap<dim> &map) {
    for (int q = 0; q < (map.kind == CellKind::affine ? 1 : n_points); ++q) {
      const Matrix<double, dim> tangents = map.tangents(q);
      const double volume = map.handedness() * determinant(tangents);
      const Point<dim> normal = cofactors(tangents)[dim - 1], &x = map.corners[0];
      if (!(volume > 0 && std::isfinite(volume)))
        fail("a cell is inverted or degenerate on its face at (", x[0], ", ", x[1], dim == 3 ? ", " : "",
             dim == 3 ? std::to_string(x[dim - 1]) : "", "): its Jacobian determinant is ", volume,
             " at a quadrature point there. Repair the mesh or the mapping.");
      fits_float_ &= dot(normal, normal) > 1e-34 && dot(normal, normal) < 1e34;
    }
  };
  const auto remember = [&](const SideMap<dim> &inside) {
    const auto append = [&](const Point<dim> &x) {
      insides_.insert(insides_.end(), x.entries, x.entries + dim);
    };
    if (inside.kind == CellKind::curved) {
      insides_.insert(insides_.end(), inside.positions.begin(), inside.positions.end());
      for (int q = 0; q < n_points; ++q)
        append(cofactors(inside.tangents(q))[dim - 1]);
    } else {
      std::for_each_n(inside.corners, inside.n_corners, append);
    }
    left_handed_.push_back(inside.handedness() < 0);
    starts_.push_back(static_cast<std::int64_t>(insides_.size()));
  };

  std::vector<double> numbers;
  std::vector<std::int64_t> blocks;
  std::vector<SideMap<dim>> of_block(block * n_sides);
  for (std::size_t first = 0; first < sides.size(); first += of_block.size()) {
    const int n_real = static_cast<int>(std::min(of_block.size(), sides.size() - first));
    CellKind kind = CellKind::affine;
    for (int s = 0; s < n_real; ++s) {
      of_block[s].reinit(maps, sides[first + s], points_);
      check(of_block[s]);
      kind = std::max(kind, of_block[s].kind);
      if (s % n_sides == 0)
        remember(of_block[s]);
      else if (!of_block[s].agrees_with(of_block[s - 1]))
        kind = CellKind::curved;
    }

    const int n_values = kind == CellKind::curved ? n_points : 1;
    blocks.push_back(4 * static_cast<std::int64_t>(numbers.size()) + static_cast<int>(kind));
    // A padded place repeats the first face of its block.
    for (int s = 0; s < block * n_sides; s += n_sides)
      numbers.push_back(of_block[s < n_real ? s : 0].handedness());
    const std::size_t start = numbers.size();
    numbers.resize(start + n_face_vectors(dim, points_1d, kind) * dim * of_block.size());
    for (int s = 0; s < block * n_sides; ++s)
      for (int q = 0; q < n_values; ++q) {
        const SideMap<dim> &map = of_block[s < n_real ? s : s % n_sides];
        const Matrix<double, dim> tangents =
            kind == CellKind::curved ? map.tangents(q) : Matrix<double, dim>{};
        for (int v = 0; v < n_face_vectors(dim, points_1d, kind) / n_values; ++v)
          for (int d = 0; d < dim; ++d)
            numbers[start + (((v * n_sides + s % n_sides) * dim + d) * n_values + q) * block + s / n_sides] =
                kind == CellKind::curved ? tangents[v][d] : map.vectors[v][d];
      }
  }
  numbers_ = MixedPrecisionArray("face geometry", numbers);
  blocks_ = {"face geometry blocks", blocks};
}

void FaceGeometry::positions(int face, double *coordinates) const {
  const double *numbers = &insides_[starts_[face]];
  const int n_corners = power(2, dim_ - 1), n_points = power(static_cast<int>(points_.size()), dim_ - 1);
  if (starts_[face + 1] - starts_[face] > n_corners * dim_) {
    std::copy_n(numbers, n_points * dim_, coordinates);
    return;
  }
  for (int q = 0; q < n_points; ++q)
    for (int d = 0; d < dim_; ++d) {
      const auto [a, b] = point_of(points_, q);
      const auto along = [&, a = a](int v) {
        return (1 - a) * numbers[v * dim_ + d] + a * numbers[(v + 1) * dim_ + d];
      };
      *coordinates++ = dim_ == 2 ? along(0) : (1 - b) * along(0) + b * along(2);
    }
}

void FaceGeometry::normals(int face, double *coordinates) const {
  const double *numbers = &insides_[starts_[face]];
  const int n_corners = power(2, dim_ - 1), n_points = power(static_cast<int>(points_.size()), dim_ - 1);
  const auto vector = [&](int n) {
    return Point<3>::from([&](int d) { return d < dim_ ? numbers[n * dim_ + d] : 0; });
  };
  for (int q = 0; q < n_points; ++q) {
    const auto [a, b] = point_of(points_, q);
    Point<3> normal;
    if (starts_[face + 1] - starts_[face] > n_corners * dim_)
      normal = vector(n_points + q);
    else if (dim_ == 2)
      normal = cross({{0, 0, 1}}, vector(1) - vector(0));
    else
      normal = cross((1 - b) * (vector(1) - vector(0)) + b * (vector(3) - vector(2)),
                     (1 - a) * (vector(2) - vector(0)) + a * (vector(3) - vector(1)));
    normal = normal / (std::sqrt(dot(normal, normal)) * (left_handed_[face] ? -1 : 1));
    coordinates = std::copy_n(normal.entries, dim_, coordinates);
  }
}

} // namespace quadrille
