// Identifies DoFs across ranks while a level is coarsened.
#pragma once

#include <quadrille/matrix_free/space/cell_space.h>

#include <limits>
#include <unordered_map>

namespace quadrille::detail::multigrid {

/// A rank, and an index on that rank, in one integer.
constexpr std::int64_t make_global_id(int rank, int index) {
  return std::int64_t{rank} << 32 | static_cast<std::uint32_t>(index);
}
constexpr int get_id_rank(std::int64_t id) { return static_cast<int>(id >> 32); }
constexpr int get_id_index(std::int64_t id) { return static_cast<int>(static_cast<std::uint32_t>(id)); }

/// The rank that owns a cell, and the cell's table index there.
using GlobalCellId = std::int64_t;
/// For a free (unconstrained) DoF, its owner and its local index there. For a constrained DoF, a rank that
/// has its constraint, and the bitwise complement of its local index there.
using GlobalDofId = std::int64_t;
constexpr bool is_free_id(GlobalDofId id) { return get_id_index(id) >= 0; }

/// DoFs with their weights.
using LinearCombination = std::vector<std::pair<GlobalDofId, double>>;

/// Converts between the local DoF indices of a space and global IDs. Indices after the ghosts are assigned to
/// the DoFs of cells that are imported from other ranks. `no_dof` is a valid index, which is neither free nor
/// has a constraint.
class DofIndexMap {
public:
  /// The space must outlive this object.
  explicit DofIndexMap(const CellSpace &space);

  const Layout &get_layout() const { return layout_; }
  /// The number of indices: owned, ghost and imported.
  int size() const { return n_local_ + static_cast<int>(imported_ids_.size()); }

  GlobalDofId get_id(int dof) const;
  /// Assigns an index to an ID of another rank if it has no imported index yet, also if it is a ghost.
  int get_or_add_index(GlobalDofId id);

  bool is_owned_free(int dof) const { return dof < n_owned_ && constraints_.is_unconstrained(dof); }
  /// Whether the DoF is unconstrained, on any rank.
  bool is_free(int dof) const {
    return dof < n_local_ ? constraints_.is_unconstrained(dof) : is_free_id(imported_ids_[dof - n_local_]);
  }
  /// Whether this rank has a constraint row for the DoF.
  bool has_constraint(int dof) const { return dof < n_local_ && constraints_.find_row(dof) != nullptr; }
  std::size_t n_constraint_rows() const { return constraints_.get_rows().size(); }
  /// Requires has_constraint(dof).
  std::size_t get_constraint_row(int dof) const {
    return constraints_.find_row(dof) - constraints_.get_rows().data();
  }

  /// The masters of a constrained ID of this rank.
  LinearCombination expand_constraint(GlobalDofId id) const;
  /// Calls f(index) for a free DoF itself, or for the masters of a constrained one. `dof` is not imported.
  template <typename F>
  void for_each_free_dof(int dof, const F &f) const {
    constraints_.for_each_master(dof, [&](int master, double /*weight*/) { f(master); });
  }
  /// The only master of `dof` if its weight is 1, as across a periodic boundary, and otherwise `dof`.
  int resolve_identity_constraint(int dof) const;

private:
  static constexpr GlobalDofId no_dof_id = make_global_id(0, std::numeric_limits<int>::min());

  const Layout &layout_;
  const ConstraintTable &constraints_;
  int rank_, n_owned_, n_local_;
  std::vector<GlobalDofId> ghost_ids_, imported_ids_;
  std::unordered_map<GlobalDofId, int> imported_indices_;
};

/// A small nonnegative value for each index of a DofIndexMap, initially zero.
class DofMarkers {
public:
  /// Collective.
  explicit DofMarkers(const DofIndexMap &index_map);

  char &operator[](int dof) { return markers_[dof]; }
  /// Collective. Gives every copy of a free DoF the largest value of any of its copies.
  void synchronize_maximum();

private:
  void exchange_maximum(const std::vector<std::vector<int>> &send_indices,
                        const std::vector<std::vector<int>> &receive_indices);

  Communicator communicator_;
  std::vector<char> markers_;
  /// For each rank, the local copies of its DoFs, and the owned DoFs of which it has copies.
  std::vector<std::vector<int>> copies_, exported_;
};

} // namespace quadrille::detail::multigrid
