// Faces of a space, and physics on them.
#pragma once

#include <quadrille/dealii/space.h>
#include <quadrille/matrix_free/face_functional.h>
#include <quadrille/matrix_free/form/recorded.h>
#include <quadrille/matrix_free/inverse_cell_mass.h>

#include <set>

namespace quadrille {

/// Comes from boundary_faces() or interior_faces(). Any number of terms can share it, and all follow the
/// space's update_geometry(). Every call is collective.
template <int dim>
class Faces {
public:
  using CellIterator = typename Space<dim>::CellIterator;

  /// At a hanging face the finer cell is the inside. A face between two ranks is on both, with the same
  /// inside.
  struct Place {
    CellIterator inside, outside; ///< The same on the boundary.
    unsigned number;              ///< Among the faces of the inside.
  };

  /// The values of function(point) or function(point, normal) at the quadrature points of the inside. Results
  /// are as from Space::tabulate().
  template <typename Function>
  auto tabulate(const Function &function) const {
    constexpr bool takes_normal = !std::is_invocable_v<Function, dealii::Point<dim>>;
    std::vector<double> positions(faces_->points_per_face() * dim), normals(positions.size());
    return detail::tabulate(faces_, CoefficientKind::per_point, [&](int face, int q) {
      if (q == 0)
        faces_->geometry().positions(face, positions.data());
      if (q == 0 && takes_normal)
        faces_->geometry().normals(face, normals.data());
      dealii::Point<dim> x;
      dealii::Tensor<1, dim> normal;
      for (int d = 0; d < dim; ++d)
        std::tie(x[d], normal[d]) = std::pair(positions[q * dim + d], normals[q * dim + d]);
      if constexpr (takes_normal)
        return function(x, normal);
      else
        return function(x);
    });
  }

  /// The value of function(Place) on each face.
  template <typename Function>
  auto tabulate_faces(const Function &function) const {
    const std::vector<Place> all = places();
    return detail::tabulate(faces_, CoefficientKind::per_cell,
                            [&](int face, int /*q*/) { return function(all[face]); });
  }

  /// They follow update_geometry().
  const Coefficients &positions() const;
  /// `count` tables of zeros, for a physics to change.
  Coefficients point_state(int count = 1) const { return Coefficient::make_zeros(faces_, count); }

  /// The tables, which know nothing of deal.II.
  std::shared_ptr<const FaceSet> tables() const { return faces_; }

  /// Takes interior faces without `ids`, and the whole boundary with an empty set.
  Faces(const dealii::Mapping<dim> &mapping, const Space<dim> &space,
        const std::optional<std::set<dealii::types::boundary_id>> &ids);

private:
  struct Cells;
  Faces(std::shared_ptr<FaceSet> faces, std::shared_ptr<Cells> cells)
      : faces_(std::move(faces)), cells_(std::move(cells)) {}
  std::vector<Place> places() const;
  Coefficients find_positions() const;

  std::shared_ptr<FaceSet> faces_;
  std::shared_ptr<Cells> cells_;
};

/// The faces with those boundary ids, or else the whole boundary. Periodic faces are interior ones. The
/// mapping is that of the space.
template <int dim>
Faces<dim> boundary_faces(const dealii::Mapping<dim> &mapping, const Space<dim> &space) {
  return {mapping, space, std::set<dealii::types::boundary_id>()};
}

template <int dim>
Faces<dim> boundary_faces(const dealii::Mapping<dim> &mapping, const Space<dim> &space,
                          const std::set<dealii::types::boundary_id> &ids) {
  require(!ids.empty(), "boundary_faces: the set of ids is empty. For the whole boundary, leave it out.");
  return {mapping, space, ids};
}

/// The faces between cells of a discontinuous space, and the periodic ones of the Triangulation.
template <int dim>
Faces<dim> interior_faces(const dealii::Mapping<dim> &mapping, const Space<dim> &space) {
  return {mapping, space, std::nullopt};
}

/// A term to add to an operator or a Jacobian. Coefficients are numbers, tensors, or what the faces have
/// tabulated.
template <int dim, typename Physics, typename... Arguments>
FaceTerm make_term(const Faces<dim> &faces, const Physics &physics, const Arguments &...coefficients) {
  static_assert(n_sides<Physics> > 0, "quadrille: a physics on faces declares `static constexpr bool "
                                      "on_boundary = true` or `on_interior_faces = true`.");
  const std::shared_ptr<const CellSpace> space = faces.tables()->space();
  FaceTerm term{faces.tables(), bind_physics<double, dim>(*space, physics), {}};
  require(n_sides<Physics> == term.faces->n_sides(), term.physics.name,
          n_sides<Physics> == 1 ? " is a physics on the boundary. Give it boundary_faces()."
                                : " is a physics between cells. Give it interior_faces().");
  term.coefficients = internal::flatten(term.physics, {internal::entries_of(coefficients)...});
  term.binding = {term.faces, term.coefficients};
  if constexpr (is_nonlinear<Physics>)
    term.bind_linearized = [space, physics] {
      return bind_physics<double, dim>(*space, Linearized<Physics>{physics});
    };
  return term;
}

/// The vector of a physics that does not read the unknown, to add to a right-hand side.
template <int dim, typename Physics, typename... Arguments>
Vector<double> make_load(const Faces<dim> &faces, const Physics &physics, const Arguments &...coefficients) {
  return load_vector(make_term(faces, physics, coefficients...));
}

/// For a physics that returns a number to integrate, or nothing.
template <int dim, typename Physics, typename... Arguments>
FaceFunctional make_functional(const Faces<dim> &faces, const Physics &physics,
                               const Arguments &...coefficients) {
  return FaceFunctional(make_term(faces, physics, coefficients...));
}

/// For a discontinuous space.
template <int dim>
InverseCellMass inverse_cell_mass(const Space<dim> &space, const Coefficient &density = 1);

} // namespace quadrille
