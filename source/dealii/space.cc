#include "describe.h"

#include <quadrille/dealii/cell_values.h>
#include <quadrille/dealii/version.h>

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/fe/fe_nothing.h>

namespace quadrille {

using namespace detail;

namespace {

/// Children that do not halve their parent in every direction count as roots.
template <int dim>
std::vector<TreeIndex> describe_tree(const dealii::Triangulation<dim> &mesh, const Cells<dim> &cells) {
  std::vector<std::vector<TreeIndex>> levels(mesh.n_levels());
  for (unsigned level = 0; level < levels.size(); ++level)
    levels[level].resize(mesh.n_raw_cells(level));
  std::int64_t n_other_roots = 0;
  for (const auto &cell : mesh.cell_iterators()) {
    TreeIndex &parent = levels[cell->level()][cell->index()];
    // A rank without cells of a fully distributed mesh has a dummy, which has no id.
    if (cell->level() == 0 && !cells.empty())
      parent.root = cell->id().get_coarse_cell_id();
    const unsigned n_children = cell->n_children();
    const bool is_isotropic_split = n_children == 1 << dim && parent.path >> (64 - dim) == 0;
    for (unsigned c = 0; c < n_children; ++c)
      levels[cell->level() + 1][cell->child_index(c)] = is_isotropic_split
                                                            ? TreeIndex{parent.root, parent.path << dim | c}
                                                            : TreeIndex{-++n_other_roots, 1};
  }
  std::vector<TreeIndex> tree;
  tree.reserve(cells.size());
  for (const auto &cell : cells)
    tree.push_back(levels[cell->level()][cell->index()]);
  return tree;
}

} // namespace

template <int dim>
Space<dim>::Space(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
                  const dealii::AffineConstraints<double> *constraints, const SpaceOptions &options)
    : dof_handler_(&dof_handler) {
  require(dof_handler.get_fe_collection().size() > 0, "the DoFHandler has no DoFs. Call distribute_dofs().");
  const Communicator communicator(communicator_of(dof_handler.get_triangulation()));
  ElementDescription element;
  Cells<dim> cells;
  CellMaps maps;
  std::vector<TreeIndex> tree;
  communicator.collectively([&] {
    require(dof_handler.get_fe_collection().size() == 1,
            "hp spaces are not supported. Use one element on all cells.");
    require(dof_handler.get_triangulation().all_reference_cells_are_hyper_cube(),
            "simplex and mixed meshes are not supported. Use quadrilaterals or hexahedra.");
    require(dof_handler.n_locally_owned_dofs() < std::numeric_limits<int>::max() - 1, "a rank owns ",
            dof_handler.n_locally_owned_dofs(), " DoFs; the limit is 2^31. Use more ranks.");
    element = describe_element(dof_handler.get_fe(), options);
    cells = get_owned_cells(dof_handler);
    require(cells.empty() || dof_handler.n_dofs() > 0, "the DoFHandler has no DoFs. Call distribute_dofs().");
    maps = describe_maps(mapping, cells, element.element.basis);
    tree = describe_tree(dof_handler.get_triangulation(), cells);
  });
  Discretization input = describe_dofs(dof_handler, cells, element, constraints, communicator);
  input.options = options;
  input.groups[0].maps = std::move(maps);
  input.groups[0].tree = std::move(tree);
  tables_ = CellSpace::create(std::move(input));
  levels_and_indices_.reserve(cells.size());
  for (const auto &cell : cells)
    levels_and_indices_.emplace_back(cell->level(), cell->index());
}

template <int dim>
void Space<dim>::reinit(const dealii::Mapping<dim> &mapping, const dealii::DoFHandler<dim> &dof_handler,
                        const dealii::AffineConstraints<double> &constraints) {
  Space rebuilt(mapping, dof_handler, constraints, tables_->get_options());
  tables_->invalidate();
  *this = std::move(rebuilt);
}

template <int dim>
std::vector<typename Space<dim>::CellIterator> Space<dim>::get_unchanged_cells(const char *action) const {
  Cells<dim> cells;
  tables_->get_communicator().collectively([&] {
    cells = get_owned_cells(*dof_handler_);
    require(std::equal(cells.begin(), cells.end(), levels_and_indices_.begin(), levels_and_indices_.end(),
                       [](const auto &cell, const auto &original) {
                         return std::pair(cell->level(), cell->index()) == original;
                       }),
            action, ": the mesh has other cells than the space. Call reinit().");
  });
  return cells;
}

template <int dim>
void Space<dim>::update_geometry(const dealii::Mapping<dim> &mapping) {
  const Cells<dim> cells = get_unchanged_cells("update_geometry");
  std::vector<CellMaps> maps;
  tables_->get_communicator().collectively(
      [&] { maps.push_back(describe_maps(mapping, cells, tables_->get_element().basis)); });
  std::vector<std::function<void()>> commits;
  for (const auto &[owner, observer] : geometry_observers_)
    if (!owner.expired())
      commits.push_back(observer(mapping, maps[0]));
  tables_->update_geometry(std::move(maps));
  for (const std::function<void()> &commit : commits)
    commit();
  positions_.update(tables_);
  if (cell_sizes_)
    cell_sizes_->assign(tabulate_cell_sizes());
}

template <int dim>
void Space<dim>::add_geometry_observer(std::weak_ptr<const void> owner, GeometryObserver observer) const {
  std::erase_if(geometry_observers_, [](const auto &entry) { return entry.first.expired(); });
  geometry_observers_.emplace_back(std::move(owner), std::move(observer));
}

template <int dim>
Coefficient Space<dim>::tabulate_cell_sizes() const {
  return detail::tabulate(tables_, CoefficientKind::per_cell, [&](int cell, int /*q*/) {
    return std::pow(tables_->get_only_group().get_geometry().compute_volume(cell), 1. / dim);
  });
}

template <int dim>
const Coefficient &Space<dim>::cell_sizes() const {
  if (!cell_sizes_)
    cell_sizes_ = tabulate_cell_sizes();
  return *cell_sizes_;
}

template <int dim>
Coefficient Space<dim>::material_ids() const {
  return tabulate_cells([](const CellIterator &cell) { return cell->material_id(); });
}

template <int dim>
void Space<dim>::require_same_cells(const char *action, const Space &other) const {
  tables_->get_communicator().collectively([&] {
    require(&other.get_triangulation() == &get_triangulation() &&
                other.levels_and_indices_ == levels_and_indices_,
            action,
            ": the two spaces have different cells. Make both on the same Triangulation, and call "
            "reinit() on both after it changes.");
  });
}

template <int dim>
PointValues Space<dim>::point_values(const Space &source, Parts parts) const {
  require_same_cells("point_values", source);
  return {source.tables_, tables_, parts};
}

template <int dim>
Vector<double> Space<dim>::interpolate_components(
    const dealii::Mapping<dim> &mapping,
    const std::function<double(const dealii::Point<dim> &, unsigned)> &function) const {
  const Cells<dim> cells = get_unchanged_cells("interpolate");
  Vector<double> result;
  std::vector<double> entries;
  tables_->get_communicator().collectively([&] {
    const dealii::FiniteElement<dim> &element = dof_handler_->get_fe();
    const dealii::IndexSet &owned = dof_handler_->locally_owned_dofs();
    const dealii::FE_Nothing<dim> no_element;
    CellValues<dim> nodes(mapping, no_element, dealii::Quadrature<dim>(element.get_unit_support_points()),
                          dealii::update_quadrature_points);
    std::vector<dealii::types::global_dof_index> dofs(element.n_dofs_per_cell());
    entries.assign(owned.n_elements(), std::nan(""));
    for (const auto &cell : cells) {
      nodes.reinit(typename dealii::Triangulation<dim>::cell_iterator(cell));
      cell->get_dof_indices(dofs);
      for (unsigned i = 0; i < dofs.size(); ++i)
        if (const std::size_t offset = owned.index_within_set(dofs[i]);
            offset < entries.size() && std::isnan(entries[offset]))
          entries[offset] = function(nodes.quadrature_point(i), element.system_to_component_index(i).first);
    }
    initialize_dof_vector(result);
  });
  result.from_host(entries);
  return result;
}

template <int dim>
typename Space<dim>::CellIterator Space<dim>::cell(int index) const {
  const auto [level, level_index] = levels_and_indices_.at(index);
  return {&get_triangulation(), level, level_index, dof_handler_};
}

template class Space<2>;
template class Space<3>;

} // namespace quadrille
