// What selects the kernels of a cell group.
#pragma once

namespace quadrille::detail {

enum class ReferenceCell { quadrilateral, hexahedron };

/// The polynomial space on the reference cell. `lagrange` covers continuous and discontinuous elements.
enum class Family { lagrange };

/// How values are pushed forward from the reference cell.
enum class MapType { identity };

constexpr ReferenceCell get_hypercube(int dim) {
  return dim == 2 ? ReferenceCell::quadrilateral : ReferenceCell::hexahedron;
}

struct ElementKey {
  ReferenceCell cell = ReferenceCell::hexahedron;
  int degree = 0; ///< The highest of any component.
  Family family = Family::lagrange;
  MapType map = MapType::identity;

  constexpr int get_dim() const { return cell == ReferenceCell::quadrilateral ? 2 : 3; }
};

} // namespace quadrille::detail
