#include "dof_index_map.h"

#include <algorithm>

namespace quadrille::detail::multigrid {

DofIndexMap::DofIndexMap(const CellSpace &space)
    : layout_(*space.layout()), constraints_(space.get_constraints()),
      rank_(layout_.get_communicator().rank()), n_owned_(static_cast<int>(layout_.n_owned())),
      n_local_(n_owned_ + static_cast<int>(layout_.n_ghosts())) {
  for (const GlobalIndex ghost : layout_.get_ghosts()) {
    const int owner = layout_.get_owner(ghost);
    ghost_ids_.push_back(make_global_id(owner, static_cast<int>(ghost - layout_.get_starts()[owner])));
  }
}

GlobalDofId DofIndexMap::get_id(int dof) const {
  if (dof == no_dof)
    return no_dof_id;
  if (dof >= n_local_)
    return imported_ids_[dof - n_local_];
  if (has_constraint(dof))
    return make_global_id(rank_, ~dof);
  return dof < n_owned_ ? make_global_id(rank_, dof) : ghost_ids_[dof - n_owned_];
}

int DofIndexMap::get_or_add_index(GlobalDofId id) {
  if (id == no_dof_id)
    return no_dof;
  if (get_id_rank(id) == rank_)
    return is_free_id(id) ? get_id_index(id) : ~get_id_index(id);
  const auto [entry, is_new] = imported_indices_.emplace(id, size());
  if (is_new)
    imported_ids_.push_back(id);
  return entry->second;
}

LinearCombination DofIndexMap::expand_constraint(GlobalDofId id) const {
  const int dof = ~get_id_index(id);
  LinearCombination terms;
  terms.reserve(constraints_.find_row(dof)->n_masters);
  constraints_.for_each_master(
      dof, [&](int master, double weight) { terms.emplace_back(get_id(master), weight); });
  return terms;
}

int DofIndexMap::resolve_identity_constraint(int dof) const {
  if (!has_constraint(dof) || constraints_.find_row(dof)->n_masters != 1)
    return dof;
  int result = dof;
  constraints_.for_each_master(dof, [&](int master, double weight) { result = weight == 1 ? master : dof; });
  return result;
}

DofMarkers::DofMarkers(const DofIndexMap &index_map)
    : communicator_(index_map.get_layout().get_communicator()), markers_(index_map.size()),
      copies_(communicator_.size()), exported_(communicator_.size()) {
  for (int dof = static_cast<int>(index_map.get_layout().n_owned()); dof < index_map.size(); ++dof)
    if (index_map.is_free(dof)) {
      const GlobalDofId id = index_map.get_id(dof);
      exported_[get_id_rank(id)].push_back(get_id_index(id));
      copies_[get_id_rank(id)].push_back(dof);
    }
  exported_ = communicator_.all_to_all(exported_);
}

void DofMarkers::exchange_maximum(const std::vector<std::vector<int>> &send_indices,
                                  const std::vector<std::vector<int>> &receive_indices) {
  std::vector<std::vector<char>> messages(communicator_.size());
  for (int rank = 0; rank < communicator_.size(); ++rank)
    for (const int dof : send_indices[rank])
      messages[rank].push_back(markers_[dof]);
  messages = communicator_.all_to_all(messages);
  for (int rank = 0; rank < communicator_.size(); ++rank)
    for (std::size_t k = 0; k < receive_indices[rank].size(); ++k) {
      char &marker = markers_[receive_indices[rank][k]];
      marker = std::max(marker, messages[rank][k]);
    }
}

void DofMarkers::synchronize_maximum() {
  exchange_maximum(copies_, exported_);
  exchange_maximum(exported_, copies_);
}

} // namespace quadrille::detail::multigrid
