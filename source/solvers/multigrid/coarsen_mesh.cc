// h-coarsening at degree 1: each cell whose children are all cells of the level replaces them.
#include "level.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <set>

namespace quadrille::detail::multigrid {
namespace {

/// The root and the path of a TreeIndex.
using TreeKey = std::pair<std::int64_t, std::uint64_t>;

/// The children of one parent.
struct SiblingGroup {
  TreeKey parent;
  std::array<int, 8> children{-1, -1, -1, -1, -1, -1, -1, -1}; ///< Cells of the level, or -1.
  bool is_merged = false;
};

class MeshCoarsener {
public:
  MeshCoarsener(Level &fine, DofIndexMap &index_map)
      : communicator_(fine.space->get_communicator()), dim_(fine.space->get_dim()), n_corners_(1 << dim_),
        n_components_(fine.space->n_components()), dofs_per_cell_(n_components_ * n_corners_),
        index_map_(index_map), cell_dofs_(fine.cell_dofs), cells_(fine.cells), n_local_cells_(cells_.size()) {
    cell_ids_.reserve(n_local_cells_);
    for (const int table_index : fine.table_indices)
      cell_ids_.push_back(make_global_id(communicator_.rank(), table_index));
  }

  std::optional<Coarsening> coarsen() {
    communicator_.collectively([&] { find_sibling_groups(); });
    if (communicator_.size() > 1)
      import_siblings();
    for (SiblingGroup &group : sibling_groups_)
      group.is_merged = *std::min_element(group.children.begin(), group.children.begin() + n_corners_) >= 0;
    enforce_balance();
    if (communicator_.max(std::ranges::count_if(sibling_groups_, &SiblingGroup::is_merged)) == 0)
      return {};
    Coarsening coarse;
    communicator_.collectively([&] { coarse = merge_siblings(); });
    return coarse;
  }

private:
  TreeKey get_parent(const TreeIndex &index) const { return {index.root, index.path >> dim_}; }
  int get_child_number(const TreeIndex &index) const {
    return static_cast<int>(index.path & (n_corners_ - 1));
  }
  int get_depth(std::uint64_t path) const { return (63 - std::countl_zero(path)) / dim_; }
  const int *get_dofs(int cell) const { return &cell_dofs_[std::size_t(cell) * dofs_per_cell_]; }

  /// Whether this rank has all children, and no other rank has any.
  bool is_exclusive(const SiblingGroup &group) const {
    return std::all_of(group.children.begin(), group.children.begin() + n_corners_, [&](int cell) {
      return cell >= 0 && cells_.ownership[cell] == CellOwnership::exclusive;
    });
  }

  void find_sibling_groups() {
    // With one DoF for both sides, a periodic boundary is an ordinary interior face.
    for (int &dof : cell_dofs_)
      dof = index_map_.resolve_identity_constraint(dof);
    std::vector<std::pair<TreeKey, int>> sorted;
    sorted.reserve(n_local_cells_);
    for (int cell = 0; cell < n_local_cells_; ++cell)
      if (cells_.tree_indices[cell].path > 1)
        sorted.emplace_back(get_parent(cells_.tree_indices[cell]), cell);
    std::ranges::sort(sorted);
    for (const auto &[parent, cell] : sorted) {
      if (sibling_groups_.empty() || sibling_groups_.back().parent != parent)
        sibling_groups_.push_back({parent});
      sibling_groups_.back().children[get_child_number(cells_.tree_indices[cell])] = cell;
    }
  }

  /// Serialized cells, for or from each rank.
  struct CellMessages {
    /// The offsets of the fields of a cell in `integers`.
    enum { root, path, cell_id, first_dof_id };

    std::vector<std::vector<std::int64_t>> integers;
    std::vector<std::vector<double>> vertices;
  };

  /// Collective. Ranks that have some children of a parent send them to a rendezvous rank, which a hash of
  /// the parent selects. That rank sends each of them the children that the others own.
  void import_siblings() {
    const int n_ranks = communicator_.size();
    const std::size_t n_integers = CellMessages::first_dof_id + dofs_per_cell_,
                      n_coordinates = n_corners_ * dim_;
    const auto make_messages = [&] {
      return CellMessages{decltype(CellMessages::integers)(n_ranks),
                          decltype(CellMessages::vertices)(n_ranks)};
    };
    const auto exchange = [&](const CellMessages &messages) {
      return CellMessages{communicator_.all_to_all(messages.integers),
                          communicator_.all_to_all(messages.vertices)};
    };
    const auto read_tree_index = [](const std::int64_t *integers) {
      return TreeIndex{integers[CellMessages::root],
                       static_cast<std::uint64_t>(integers[CellMessages::path])};
    };

    CellMessages requests = make_messages();
    for (const SiblingGroup &group : sibling_groups_) {
      if (is_exclusive(group))
        continue;
      const std::size_t rendezvous_rank =
          ((group.parent.second * 8191 + group.parent.first) * 0x9e3779b97f4a7c15U >> 32) % n_ranks;
      for (const int cell : group.children)
        if (cell >= 0)
          pack_cell(cell, requests.integers[rendezvous_rank], requests.vertices[rendezvous_rank]);
    }
    requests = exchange(requests);

    struct ReceivedCell {
      int rank;
      std::size_t index; ///< In the message from that rank.
    };
    std::map<TreeKey, std::vector<ReceivedCell>> cells_by_parent;
    for (int rank = 0; rank < n_ranks; ++rank)
      for (std::size_t k = 0; k * n_integers < requests.integers[rank].size(); ++k)
        cells_by_parent[get_parent(read_tree_index(&requests.integers[rank][k * n_integers]))].push_back(
            {rank, k});
    CellMessages responses = make_messages();
    for (const auto &[parent, siblings] : cells_by_parent) {
      std::set<int> senders;
      for (const ReceivedCell &sibling : siblings)
        senders.insert(sibling.rank);
      for (const int rank : senders)
        for (const ReceivedCell &sibling : siblings) {
          const std::int64_t *integers = &requests.integers[sibling.rank][sibling.index * n_integers];
          if (sibling.rank != rank && get_id_index(integers[CellMessages::cell_id]) >= 0) {
            std::copy_n(integers, n_integers, std::back_inserter(responses.integers[rank]));
            std::copy_n(&requests.vertices[sibling.rank][sibling.index * n_coordinates], n_coordinates,
                        std::back_inserter(responses.vertices[rank]));
          }
        }
    }
    responses = exchange(responses);

    for (int rank = 0; rank < n_ranks; ++rank)
      for (std::size_t k = 0; k * n_integers < responses.integers[rank].size(); ++k) {
        const std::int64_t *integers = &responses.integers[rank][k * n_integers];
        const TreeIndex tree_index = read_tree_index(integers);
        int &cell =
            std::ranges::lower_bound(sibling_groups_, get_parent(tree_index), {}, &SiblingGroup::parent)
                ->children[get_child_number(tree_index)];
        if (cell < 0) {
          cell = cells_.size();
          append_replica(tree_index, integers + CellMessages::first_dof_id,
                         &responses.vertices[rank][k * n_coordinates]);
        }
        cell_ids_.resize(cells_.size());
        cell_ids_[cell] = integers[CellMessages::cell_id];
      }
  }

  void pack_cell(int cell, std::vector<std::int64_t> &integers, std::vector<double> &vertices) const {
    integers.push_back(cells_.tree_indices[cell].root);
    integers.push_back(static_cast<std::int64_t>(cells_.tree_indices[cell].path));
    integers.push_back(cell_ids_[cell]);
    for (int n = 0; n < dofs_per_cell_; ++n)
      integers.push_back(index_map_.get_id(get_dofs(cell)[n]));
    for (int v = 0; v < n_corners_; ++v)
      std::copy_n(
          &cells_.maps.vertices[std::size_t(cells_.maps.corners[std::size_t(cell) * n_corners_ + v]) * dim_],
          dim_, std::back_inserter(vertices));
  }

  void append_replica(const TreeIndex &tree_index, const GlobalDofId *dof_ids, const double *vertices) {
    cells_.tree_indices.push_back(tree_index);
    cells_.ownership.push_back(CellOwnership::replica);
    for (int n = 0; n < dofs_per_cell_; ++n)
      cell_dofs_.push_back(index_map_.get_or_add_index(dof_ids[n]));
    CellMaps &maps = cells_.maps;
    for (int v = 0; v < n_corners_; ++v, vertices += dim_) {
      maps.corners.push_back(static_cast<int>(maps.vertices.size() / dim_));
      maps.vertices.insert(maps.vertices.end(), vertices, vertices + dim_);
    }
  }

  /// Collective. Siblings are not merged while they touch a finer cell that remains. Otherwise a large cell
  /// would constrain a face of much smaller ones, and no level would resolve the intermediate wavelengths.
  void enforce_balance() {
    int min_depth = 64, max_depth = 0;
    for (const TreeIndex &tree_index : cells_.tree_indices) {
      min_depth = std::min(min_depth, get_depth(tree_index.path));
      max_depth = std::max(max_depth, get_depth(tree_index.path));
    }
    const std::int64_t global_max_depth = communicator_.max(max_depth);
    if (global_max_depth == -communicator_.max(-min_depth))
      return;

    DofMarkers depths(index_map_);
    for (bool has_changed = true; has_changed;) {
      for (const SiblingGroup &group : sibling_groups_)
        for (const int cell : group.children)
          for (int n = 0; n < dofs_per_cell_ && cell >= 0; ++n)
            if (const int dof = get_dofs(cell)[n]; index_map_.is_free(dof))
              depths[dof] =
                  std::max<char>(depths[dof], get_depth(group.parent.second) + (group.is_merged ? 0 : 1));
      depths.synchronize_maximum();
      has_changed = false;
      for (SiblingGroup &group : sibling_groups_)
        for (int n = 0; n < n_corners_ * dofs_per_cell_ && group.is_merged; ++n)
          if (const int dof = get_dofs(group.children[n / dofs_per_cell_])[n % dofs_per_cell_];
              dof != no_dof && depths[dof] > get_depth(group.parent.second) + 1) {
            group.is_merged = false;
            has_changed = true;
          }
      has_changed = communicator_.max(has_changed ? 1 : 0) > 0;
    }
  }

  /// The first interpolation group has the parents, and the second copies the cells that remain.
  Coarsening merge_siblings() {
    Coarsening coarse{{}, {{{2, {1, 0, 0.5, 0.5, 0, 1}}}, {{1, {1, 0, 0, 1}}}}, {true}};
    LevelCells &cells = coarse.cells;
    cells.basis = cells_.basis;
    std::vector<int> corners, curved;

    // The node of the parent, at degree 2, of each corner of its first child.
    std::vector<int> corner_nodes(n_corners_);
    for (int v = 0; v < n_corners_; ++v)
      corner_nodes[v] = (v & 1) + 3 * (v >> 1 & 1) + 9 * (v >> 2);
    const int n_nodes = power(3, dim_);
    std::vector<bool> is_remaining(cells_.size(), true);
    std::vector<int> &parent_dofs = coarse.groups[0].fine_dofs;
    for (const SiblingGroup &group : sibling_groups_) {
      if (!group.is_merged)
        continue;
      cells.tree_indices.push_back({group.parent.first, group.parent.second});
      cells.ownership.push_back(is_exclusive(group)                          ? CellOwnership::exclusive
                                : cells_.is_locally_owned(group.children[0]) ? CellOwnership::owner
                                                                             : CellOwnership::replica);
      curved.push_back(-1);
      const std::size_t first = parent_dofs.size();
      parent_dofs.resize(first + n_components_ * n_nodes);
      for (int child = 0; child < n_corners_; ++child) {
        const int cell = group.children[child];
        is_remaining[cell] = false;
        coarse.sources.children.push_back(cell_ids_[cell]);
        corners.push_back(cells_.maps.corners[std::size_t(cell) * n_corners_ + child]);
        for (int c = 0; c < n_components_; ++c)
          for (int v = 0; v < n_corners_; ++v)
            parent_dofs[first + c * n_nodes + corner_nodes[child] + corner_nodes[v]] =
                get_dofs(cell)[c * n_corners_ + v];
      }
    }

    for (int cell = 0; cell < n_local_cells_; ++cell) {
      if (!is_remaining[cell])
        continue;
      const std::size_t first = std::size_t(cell) * n_corners_;
      cells.tree_indices.push_back(cells_.tree_indices[cell]);
      cells.ownership.push_back(cells_.ownership[cell]);
      curved.push_back(cells_.maps.curved.empty() ? -1 : cells_.maps.curved[cell]);
      std::copy_n(&cells_.maps.corners[first], n_corners_, std::back_inserter(corners));
      std::copy_n(get_dofs(cell), dofs_per_cell_, std::back_inserter(coarse.groups[1].fine_dofs));
      coarse.sources.table_indices.push_back(get_id_index(cell_ids_[cell]));
    }

    cells_.maps.corners = std::move(corners);
    cells_.maps.curved = std::move(curved);
    std::vector<int> all_cells(cells.size());
    std::iota(all_cells.begin(), all_cells.end(), 0);
    cells.maps = select_cell_maps(cells_.maps, all_cells, dim_, n_corners_);
    return coarse;
  }

  const Communicator &communicator_;
  int dim_, n_corners_, n_components_, dofs_per_cell_;
  DofIndexMap &index_map_;
  std::vector<int> &cell_dofs_;
  LevelCells &cells_;
  int n_local_cells_; ///< The cells after these are imported.
  /// The rank that owns a cell, and its table index there. The index is -1 if the owner is not known.
  std::vector<GlobalCellId> cell_ids_;
  std::vector<SiblingGroup> sibling_groups_; ///< Sorted by parent.
};

} // namespace

std::optional<Coarsening> coarsen_mesh(Level &fine, DofIndexMap &index_map) {
  return MeshCoarsener(fine, index_map).coarsen();
}

} // namespace quadrille::detail::multigrid
