#include "describe.h"

#include <deal.II/base/mpi.h>
#include <deal.II/dofs/dof_accessor.h>

#include <algorithm>
#include <unordered_map>

namespace quadrille::detail {
namespace {

using Dof = dealii::types::global_dof_index;

/// Numbers the owned DoFs in ascending order, and after them the others in the order of insertion.
class LocalNumbering {
public:
  explicit LocalNumbering(const dealii::IndexSet &owned)
      : owned_(&owned), n_owned_(owned.n_elements()), contiguous_(owned.is_contiguous()),
        first_(n_owned_ > 0 ? owned.nth_index_in_set(0) : 0) {}

  /// Returns -1 for a DoF that is neither owned nor inserted.
  int find(Dof dof) const {
    if (const Dof offset = contiguous_ ? dof - first_ : owned_->index_within_set(dof); offset < n_owned_)
      return static_cast<int>(offset);
    const auto match = ghost_indices_.find(dof);
    return match != ghost_indices_.end() ? match->second : -1;
  }

  int insert(Dof dof) {
    if (const int index = find(dof); index >= 0)
      return index;
    require(dof < owned_->size(), "a cell has no DoFs. Call distribute_dofs() after changing the mesh.");
    require(size() < std::numeric_limits<int>::max() - 1, "a rank has more than 2^31 DoFs. Use more ranks.");
    ghost_indices_.emplace(dof, static_cast<int>(size()));
    ghosts.push_back(dof);
    return static_cast<int>(size() - 1);
  }

  std::size_t size() const { return n_owned_ + ghosts.size(); }

  std::vector<Dof> ghosts;

private:
  const dealii::IndexSet *owned_;
  Dof n_owned_;
  bool contiguous_;
  Dof first_;
  std::unordered_map<Dof, int> ghost_indices_;
};

/// Requests the ghosts' global indices in a Layout from their owners. They differ from deal.II's indices, of
/// which a rank's need not be contiguous. Throws if an owner disagrees on whether a DoF is constrained.
std::vector<GlobalIndex> find_global_indices(const LocalNumbering &numbering, const dealii::IndexSet &owned,
                                             const std::vector<bool> &constrained,
                                             const Communicator &communicator) {
  if (communicator.size() == 1)
    return {};
  std::vector<Dof> sorted = numbering.ghosts;
  std::ranges::sort(sorted);
  dealii::IndexSet requested(owned.size());
  requested.add_indices(sorted.begin(), sorted.end());
  const auto owners = dealii::Utilities::MPI::compute_index_owner(owned, requested, communicator.handle());
  std::vector<std::vector<Dof>> requests(communicator.size());
  for (std::size_t g = 0; g < sorted.size(); ++g)
    requests[owners[g]].push_back(sorted[g]);

  const GlobalIndex first =
      Layout(communicator, static_cast<GlobalIndex>(owned.n_elements())).get_first_owned();
  std::vector<std::vector<GlobalIndex>> sent_responses;
  for (const std::vector<Dof> &request : communicator.all_to_all(requests)) {
    sent_responses.emplace_back();
    for (const Dof dof : request)
      sent_responses.back().push_back(2 * (first + numbering.find(dof)) +
                                      (constrained[numbering.find(dof)] ? 1 : 0));
  }
  const auto responses = communicator.all_to_all(sent_responses);

  std::vector<GlobalIndex> global_indices(sorted.size());
  communicator.collectively([&] {
    for (int rank = 0; rank < communicator.size(); ++rank)
      for (std::size_t k = 0; k < requests[rank].size(); ++k) {
        const int index = numbering.find(requests[rank][k]);
        require(constrained[index] == (responses[rank][k] % 2 == 1), "ranks ", communicator.rank(), " and ",
                rank, " disagree on whether DoF ", requests[rank][k],
                " is constrained. Make the constraints for all locally relevant unknowns, and call "
                "make_consistent_in_parallel() on them.");
        global_indices[index - owned.n_elements()] = responses[rank][k] / 2;
      }
  });
  return global_indices;
}

template <int dim>
void check_hanging_nodes(const Cells<dim> &cells, const GroupDescription &group,
                         const std::vector<bool> &constrained) {
  const Element &element = group.element;
  const int nodes = element.degree + 1;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const auto &cell = cells[index];
    for (const unsigned f : cell->face_indices()) {
      if (cell->neighbor_index(f) < 0 || !cell->neighbor_is_coarser(f))
        continue;
      for (int v = 0; v < power(2, dim); ++v) {
        bool is_hanging = (v >> (f / 2) & 1) == f % 2;
        for (int w = 0; w < power(2, dim) && is_hanging; ++w)
          is_hanging = cell->neighbor(f)->vertex_index(w) != cell->vertex_index(v);
        const int node = (nodes - 1) * ((v & 1) + (v >> 1 & 1) * nodes + (v >> 2) * nodes * nodes);
        for (int c = 0; c < element.n_components && is_hanging; ++c)
          if (!element.discontinuous[c % Element::max_components] &&
              !constrained[group.dofs.get_dofs(static_cast<int>(index))[c * power(nodes, dim) + node]])
            fail("the hanging node at (", cell->vertex(v),
                 ") is not constrained. Call DoFTools::make_hanging_node_constraints().");
      }
    }
  }
}

} // namespace

template <int dim>
Discretization describe_dofs(const dealii::DoFHandler<dim> &dof_handler, const Cells<dim> &cells,
                             const ElementDescription &element,
                             const dealii::AffineConstraints<double> *constraints,
                             const Communicator &communicator) {
  Discretization result;
  GroupDescription &group = result.groups.emplace_back();
  group.element = element.element;
  group.dofs.n_slots = group.element.n_slots();
  const dealii::AffineConstraints<double> none;
  const dealii::AffineConstraints<double> &given = constraints != nullptr ? *constraints : none;
  using Line = dealii::AffineConstraints<double>::ConstraintLine;
  const dealii::IndexSet &owned = dof_handler.locally_owned_dofs();
  const int n_owned = static_cast<int>(owned.n_elements());
  LocalNumbering numbering(owned);
  std::vector<std::pair<int, const Line *>> lines;
  std::vector<bool> constrained;

  communicator.collectively([&] {
    std::vector<Dof> dofs(dof_handler.get_fe().n_dofs_per_cell());
    group.dofs.indices.resize(cells.size() * element.cell_dofs.size());
    int *next_index = group.dofs.indices.data();
    for (const auto &cell : cells) {
      cell->get_dof_indices(dofs);
      for (const int local : element.cell_dofs)
        *next_index++ = local == no_dof ? no_dof : numbering.insert(dofs[local]);
    }

    require(given.n_constraints() == 0 || given.is_closed(),
            "the constraints are not closed. Call close() on them.");
    const auto check_range = [&](Dof dof) {
      require(dof < dof_handler.n_dofs(), "the constraints name DoF ", dof, " of ", dof_handler.n_dofs(),
              ". Make them again for this DoFHandler.");
    };
    for (const Line &line : given.get_lines()) {
      check_range(line.index);
      if (const int index = numbering.find(line.index); index >= 0)
        lines.emplace_back(index, &line);
    }
    for (const auto &line : lines)
      for (const auto &entry : line.second->entries) {
        check_range(entry.first);
        numbering.insert(entry.first);
      }
    constrained.resize(numbering.size());
    for (const auto &line : lines)
      constrained[line.first] = true;
    if (constraints != nullptr && dof_handler.get_triangulation().n_levels() > 1)
      check_hanging_nodes<dim>(cells, group, constrained);
  });

  if constexpr (dim == 3)
    check_mesh(dof_handler, group.dofs.indices, communicator);
  const std::vector<GlobalIndex> global_indices =
      find_global_indices(numbering, owned, constrained, communicator);
  result.layout = std::make_shared<Layout>(communicator, n_owned, global_indices);

  communicator.collectively([&] {
    std::vector<int> ghost_indices(global_indices.size());
    std::transform(
        global_indices.begin(), global_indices.end(), ghost_indices.begin(),
        [&](GlobalIndex global) { return static_cast<int>(result.layout->get_local_index(global)); });
    const auto get_layout_index = [&](int index) {
      return index < n_owned ? index : ghost_indices[index - n_owned];
    };
    if (!global_indices.empty())
      std::transform(group.dofs.indices.begin(), group.dofs.indices.end(), group.dofs.indices.begin(),
                     get_layout_index);
    for (auto &line : lines)
      line.first = get_layout_index(line.first);
    std::ranges::sort(lines);

    ConstraintList &list = result.constraints;
    for (const auto &[index, line] : lines) {
      list.dofs.push_back(index);
      list.constants.push_back(line->inhomogeneity);
      bool finite = std::isfinite(line->inhomogeneity);
      for (const auto &[dof, weight] : line->entries) {
        require(!constrained[numbering.find(dof)], "DoF ", line->index, " is constrained to DoF ", dof,
                ", which is constrained too. Remove the cycle, and call close() after the last change.");
        list.masters.push_back(get_layout_index(numbering.find(dof)));
        list.weights.push_back(weight);
        finite = finite && std::isfinite(weight);
      }
      require(finite, "the constraint of DoF ", line->index, " is not finite. Check the boundary values.");
      list.offsets.push_back(static_cast<std::int64_t>(list.masters.size()));
    }
  });
  return result;
}

template Discretization describe_dofs(const dealii::DoFHandler<2> &, const Cells<2> &,
                                      const ElementDescription &, const dealii::AffineConstraints<double> *,
                                      const Communicator &);
template Discretization describe_dofs(const dealii::DoFHandler<3> &, const Cells<3> &,
                                      const ElementDescription &, const dealii::AffineConstraints<double> *,
                                      const Communicator &);

} // namespace quadrille::detail
