#include <quadrille/dealii/faces.h>

#include "describe.h"

#include <quadrille/dealii/version.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/grid/grid_tools.h>

namespace quadrille {
namespace {

/// A Triangulation for as long as it has the same cells.
template <int dim>
class WatchedMesh {
public:
  explicit WatchedMesh(const dealii::Triangulation<dim> &mesh) : mesh_(&mesh) {
    for (auto *signal :
         {&mesh.signals.clear, &mesh.signals.post_refinement, &mesh.signals.post_distributed_repartition})
      connections_.emplace_back(signal->connect([this] { mesh_ = nullptr; }));
  }

  const dealii::Triangulation<dim> &get(const char *action) const {
    require(mesh_ != nullptr, action,
            ": the mesh has changed or is gone since the faces were made. Call it before that.");
    return *mesh_;
  }

private:
  const dealii::Triangulation<dim> *mesh_;
  std::list<boost::signals2::scoped_connection> connections_;
};

template <int dim>
Discretization continuous_space(const dealii::Triangulation<dim> &mesh, int degree, int n_components,
                                const Communicator &ranks) {
  dealii::DoFHandler<dim> dofs(mesh);
  dofs.distribute_dofs(dealii::FESystem<dim>(dealii::FE_Q<dim>(degree), n_components));
  const dealii::IndexSet relevant = dealii::DoFTools::extract_locally_relevant_dofs(dofs);
  dealii::AffineConstraints<double> constraints;
  reinit_constraints(constraints, dofs.locally_owned_dofs(), relevant);
  dealii::DoFTools::make_hanging_node_constraints(dofs, constraints);

  std::vector<dealii::GridTools::PeriodicFacePair<typename dealii::DoFHandler<dim>::cell_iterator>> pairs;
  for (const auto &[here, link] : mesh.get_periodic_face_map())
    if (const auto &there = link.first;
        here.first->level() == 0 &&
        std::pair(here.first->id(), here.second) < std::pair(there.first->id(), there.second)) {
      auto &pair = pairs.emplace_back();
      for (const int k : {0, 1}) {
        pair.cell[k] = typename dealii::DoFHandler<dim>::cell_iterator(
            &mesh, 0, (k == 0 ? here : there).first->index(), &dofs);
        pair.face_idx[k] = (k == 0 ? here : there).second;
      }
      pair.orientation = link.second;
    }
  dealii::DoFTools::make_periodicity_constraints<dim, dim, double>(pairs, constraints);
  if (ranks.size() > 1 && ranks.max(static_cast<std::int64_t>(pairs.size())) > 0)
    constraints.make_consistent_in_parallel(dofs.locally_owned_dofs(), relevant, ranks.handle());
  constraints.close();

  Discretization result;
  result.dim = dim;
  const std::vector<int> local_dofs = describe_element(dofs.get_fe(), result);
  describe_unknowns(dofs, get_owned_cells(dofs), local_dofs, &constraints, ranks, result);
  return result;
}

} // namespace

template <int dim>
struct Faces<dim>::Cells {
  explicit Cells(const dealii::Triangulation<dim> &mesh) : mesh(mesh) {}

  /// As the sides count them.
  quadrille::Cells<dim> all(const char *action) const {
    mesh.get(action);
    quadrille::Cells<dim> cells = get_owned_cells(*dof_handler);
    cells.insert(cells.end(), ghosts.begin(), ghosts.end());
    return cells;
  }

  WatchedMesh<dim> mesh;
  const dealii::DoFHandler<dim> *dof_handler = nullptr;
  quadrille::Cells<dim> ghosts;
  Coefficients positions;
};

template <int dim>
Faces<dim>::Faces(const dealii::Mapping<dim> &mapping, const Space<dim> &space,
                  const std::optional<std::set<dealii::types::boundary_id>> &ids)
    : cells_(std::make_shared<Cells>(space.get_triangulation())) {
  const char *action = ids ? "boundary_faces" : "interior_faces";
  const CellSpace &tables = *space.get_tables();
  const Communicator &ranks = tables.layout()->communicator();
  if (!ids)
    tables.require_discontinuous(action);
  quadrille::Cells<dim> cells = space.get_unchanged_cells(action);
  FaceList list;
  std::optional<FaceMaps> maps;
  ranks.collectively([&] {
    list = ids ? describe_boundary<dim>(cells, *ids) : describe_interior(*space.dof_handler_, cells);
    maps.emplace(describe_face_maps(mapping, cells, tables.geometry().maps(), tables.basis()));
  });
  for (const dealii::types::boundary_id id : ids.value_or(std::set<dealii::types::boundary_id>())) {
    const auto has_id = [&](const FaceSide &side) {
      return cells[side.cell]->face(side.face)->boundary_id() == id;
    };
    require(ranks.max(std::ranges::any_of(list.sides, has_id) ? 1 : 0) > 0,
            "boundary_faces: no face has the boundary id ", id,
            ", other than periodic ones. Set the ids on the mesh, or leave this one out.");
  }
  cells_->dof_handler = space.dof_handler_;
  cells_->ghosts.assign(cells.begin() + tables.n_cells(), cells.end());
  // This keeps the cells for as long as the tables live.
  list.continuous_space = [known = cells_, n = tables.n_components(), ranks](int degree) {
    return continuous_space(known->mesh.get("Multigrid"), degree, n, ranks);
  };
  faces_ = std::make_shared<FaceSet>(space.get_tables(), std::move(list), maps.value());

  space.follow_geometry(faces_, [faces = std::weak_ptr(faces_), known = std::weak_ptr(cells_)](
                                    const dealii::Mapping<dim> &moved, const CellMaps &owned) {
    const Faces user(faces.lock(), known.lock());
    quadrille::Cells<dim> all;
    std::optional<FaceMaps> moved_maps;
    user.faces_->get_arrangement().communicator.collectively([&] {
      all = user.cells_->all("update_geometry");
      moved_maps.emplace(describe_face_maps(moved, all, owned, user.faces_->space()->basis()));
    });
    return [user, geometry = std::make_shared<FaceGeometry>(user.faces_->make_geometry(moved_maps.value()))] {
      user.faces_->set_geometry(std::move(*geometry));
      if (!user.cells_->positions.empty())
        assign(user.cells_->positions, user.find_positions());
    };
  });
}

template <int dim>
std::vector<typename Faces<dim>::Place> Faces<dim>::places() const {
  std::vector<Place> all;
  faces_->get_arrangement().communicator.collectively([&] {
    const quadrille::Cells<dim> cells = cells_->all("tabulate_faces");
    const std::vector<FaceSide> &sides = faces_->list().sides;
    for (std::size_t s = 0; s < sides.size(); s += faces_->n_sides())
      all.push_back({cells[sides[s].cell], cells[sides[s + faces_->n_sides() - 1].cell], sides[s].face});
  });
  return all;
}

template <int dim>
Coefficients Faces<dim>::find_positions() const {
  return tabulate([](const dealii::Point<dim> &x) { return x; });
}

template <int dim>
const Coefficients &Faces<dim>::positions() const {
  if (cells_->positions.empty())
    cells_->positions = find_positions();
  return cells_->positions;
}

template <int dim>
InverseCellMass inverse_cell_mass(const Space<dim> &space, const Coefficient &density) {
  return {space.get_tables(), with_rule(dealii::QGauss<1>(space.get_tables()->degree() + 1)).points, density};
}

template class Faces<2>;
template class Faces<3>;
template InverseCellMass inverse_cell_mass(const Space<2> &, const Coefficient &);
template InverseCellMass inverse_cell_mass(const Space<3> &, const Coefficient &);

} // namespace quadrille
