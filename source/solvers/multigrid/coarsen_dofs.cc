// A fine DoF is constrained, or is interpolated because some coarse cell drops its node, or else is a coarse
// DoF. A coarse node of the first two kinds becomes a constraint, by substitution until only coarse DoFs are
// left. That treats boundary values, hanging nodes, periodicity and the user's constraints in the same way.
#include "level.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quadrille::detail::multigrid {
namespace {

/// The ID of a coarse DoF is the bitwise complement of its rank and its number on that rank.
constexpr bool is_coarse_id(GlobalDofId id) { return id < 0; }

/// One message for each rank. A definition in it is a term with the DoF's ID and the number of terms,
/// followed by those terms.
using DefinitionMessages = std::vector<LinearCombination>;
using Definitions = std::unordered_map<GlobalDofId, LinearCombination>;

void pack_definition(LinearCombination &message, GlobalDofId id, const LinearCombination &definition) {
  message.emplace_back(id, definition.size());
  message.insert(message.end(), definition.begin(), definition.end());
}

void unpack_definitions(const DefinitionMessages &messages, Definitions &definitions) {
  for (const LinearCombination &message : messages)
    for (auto header = message.begin(), end = header; header != message.end(); header = end) {
      end = header + 1 + static_cast<std::ptrdiff_t>(header->second);
      definitions.emplace(header->first, LinearCombination(header + 1, end));
    }
}

/// Sorts the terms, adds those with equal IDs, and drops those that cancel.
void merge_terms(LinearCombination &terms) {
  std::ranges::sort(terms);
  std::size_t n_merged = 0;
  for (std::size_t k = 0; k < terms.size();) {
    std::pair<GlobalDofId, double> term{terms[k].first, 0};
    for (; k < terms.size() && terms[k].first == term.first; ++k)
      term.second += terms[k].second;
    if (std::abs(term.second) > 1e-12)
      terms[n_merged++] = term;
  }
  terms.resize(n_merged);
}

/// The fine nodes of an element that the coarse element keeps, and those that it drops.
struct NodePartition {
  NodePartition(int dim, int degree, int coarse_degree) : size(power(degree + 1, dim)) {
    const int n = coarse_degree + 1;
    for (int c = 0; c < power(n, dim); ++c) {
      kept.push_back(0);
      for (int d = 0; d < dim; ++d)
        kept.back() += get_fine_node(degree, coarse_degree, c / power(n, d) % n) * power(degree + 1, d);
    }
    for (int node = 0; node < static_cast<int>(size); ++node)
      if (!std::ranges::binary_search(kept, node))
        dropped.push_back(node);
  }
  std::size_t size;
  std::vector<int> kept, dropped;
};

class DofCoarsener {
public:
  DofCoarsener(const CellSpace &fine, const DofIndexMap &index_map, Coarsening &coarsening)
      : fine_(fine), communicator_(fine.get_communicator()), index_map_(index_map), coarsening_(coarsening),
        first_group_(coarsening.groups[0]),
        first_group_nodes_(fine.get_dim(), first_group_.degree, coarsening.get_coarse_degree()) {}

  Discretization coarsen() {
    DefinitionMessages messages(communicator_.size());
    communicator_.collectively([&] { find_dropped_dofs(messages); });
    unpack_definitions(communicator_.all_to_all(messages), remote_interpolations_);
    communicator_.collectively([&] { number_kept_dofs(); });
    resolve_dependent_nodes();
    Discretization coarse = make_discretization();
    communicator_.collectively([&] { assign_nodes_to_fine_dofs(); });
    return coarse;
  }

private:
  static constexpr int unvisited = -1, dropped_remotely = std::numeric_limits<int>::min();
  static constexpr int encode_dropping_element(std::size_t element) { return -2 - static_cast<int>(element); }
  static constexpr std::size_t decode_dropping_element(int state) { return -2 - state; }

  /// A coarse node that is not an owned coarse DoF: it is a ghost, or constrained.
  struct DependentNode {
    LinearCombination terms;
    bool is_constrained = false;
  };

  const int *get_element_dofs(std::size_t element) const {
    return &first_group_.fine_dofs[element * first_group_nodes_.size];
  }
  bool is_kept_dof(int dof) const { return index_map_.is_owned_free(dof) && states_[dof] >= 0; }

  /// A dropped node of an element as a combination of the fine DoFs at the element's kept nodes.
  LinearCombination compute_interpolation(std::size_t element, int node) const {
    const int dim = fine_.get_dim(), n_fine = first_group_.degree + 1,
              n_coarse = coarsening_.get_coarse_degree() + 1;
    LinearCombination terms;
    for (int c = 0; c < static_cast<int>(first_group_nodes_.kept.size()); ++c) {
      double weight = 1;
      for (int d = 0, i = node, j = c; d < dim; ++d, i /= n_fine, j /= n_coarse)
        weight *= first_group_.matrix[i % n_fine * n_coarse + j % n_coarse];
      const int dof = get_element_dofs(element)[first_group_nodes_.kept[c]];
      if (weight != 0 && dof != no_dof)
        terms.emplace_back(index_map_.get_id(dof), weight);
    }
    return terms;
  }

  /// Marks the owned DoFs that are dropped, and packs the interpolations of other ranks' dropped DoFs.
  void find_dropped_dofs(DefinitionMessages &messages) {
    states_.assign(fine_.layout()->n_owned(), unvisited);
    // A node that a parent drops may be kept by a cell that is not merged, and is then a hanging node.
    const bool may_hang = coarsening_.sources.has_parents;
    for (std::size_t element = 0; element * first_group_nodes_.size < first_group_.fine_dofs.size();
         ++element) {
      const int *dofs = get_element_dofs(element);
      for (const int node : first_group_nodes_.dropped) {
        const int dof = dofs[node];
        // Constraints can identify several nodes with one DoF.
        if (may_hang &&
            std::ranges::any_of(first_group_nodes_.kept, [&](int kept) { return dofs[kept] == dof; }))
          continue;
        if (index_map_.is_owned_free(dof)) {
          states_[dof] = encode_dropping_element(element);
        } else if (may_hang && index_map_.is_free(dof)) {
          const GlobalDofId id = index_map_.get_id(dof);
          pack_definition(messages[get_id_rank(id)], id, compute_interpolation(element, node));
        }
      }
    }
  }

  /// Calls f(fine DoF) for each node of each coarse element.
  template <typename F>
  void for_each_kept_node(const F &f) const {
    for (const Coarsening::Group &group : coarsening_.groups) {
      const NodePartition nodes(fine_.get_dim(), group.degree, coarsening_.get_coarse_degree());
      for (std::size_t first = 0; first < group.fine_dofs.size(); first += nodes.size)
        for (const int node : nodes.kept)
          f(group.fine_dofs[first + node]);
    }
  }

  /// Numbers the owned coarse DoFs, and lists the other coarse nodes in `dependent_nodes_`.
  void number_kept_dofs() {
    for (const auto &[id, terms] : remote_interpolations_)
      if (int &state = states_[get_id_index(id)]; state == unvisited)
        state = dropped_remotely;
    dependent_index_by_row_.assign(index_map_.n_constraint_rows(), unvisited);
    for_each_kept_node([&](int dof) {
      if (index_map_.is_owned_free(dof) && states_[dof] >= unvisited) {
        states_[dof] = 0;
      } else if (dof != no_dof) {
        int &index =
            index_map_.has_constraint(dof)
                ? dependent_index_by_row_[index_map_.get_constraint_row(dof)]
                : dependent_index_by_id_.try_emplace(index_map_.get_id(dof), unvisited).first->second;
        if (index == unvisited) {
          index = static_cast<int>(dependent_nodes_.size());
          dependent_nodes_.push_back({{{index_map_.get_id(dof), 1}}});
        }
      }
    });
    for (int &state : states_)
      state = state == 0 ? n_kept_++ : state;
  }

  /// The coarse ID if `id` is a kept DoF of this rank, and otherwise `id`.
  GlobalDofId convert_if_kept(GlobalDofId id) const {
    return get_id_rank(id) == communicator_.rank() && is_free_id(id) && states_[get_id_index(id)] >= 0
               ? ~make_global_id(communicator_.rank(), states_[get_id_index(id)])
               : id;
  }

  /// Expresses a fine DoF of this rank by other fine DoFs, or by its coarse DoF.
  LinearCombination compute_definition(GlobalDofId id) const {
    if (!is_free_id(id))
      return index_map_.expand_constraint(id);
    const int dof = get_id_index(id), state = states_[dof];
    if (state >= 0)
      return {{convert_if_kept(id), 1}};
    if (state == unvisited)
      return {};
    if (state == dropped_remotely)
      return remote_interpolations_.at(id);
    const std::size_t element = decode_dropping_element(state);
    const int *dofs = get_element_dofs(element);
    return compute_interpolation(
        element, static_cast<int>(std::find(dofs, dofs + first_group_nodes_.size, dof) - dofs));
  }

  /// Whether sorted terms have only coarse DoFs.
  static bool is_resolved(const LinearCombination &terms) {
    return terms.empty() || is_coarse_id(terms.back().first);
  }
  bool is_remote_fine_id(GlobalDofId id) const {
    return !is_coarse_id(id) && get_id_rank(id) != communicator_.rank();
  }
  bool is_local(const LinearCombination &terms) const {
    return std::ranges::none_of(terms, [&](const auto &term) { return is_remote_fine_id(term.first); });
  }

  /// Collective. Adds the definitions of other ranks' fine DoFs that `nodes` refer to.
  void fetch_remote_definitions(const std::vector<DependentNode *> &nodes, Definitions &definitions) const {
    std::vector<std::vector<GlobalDofId>> requests(communicator_.size());
    for (const DependentNode *node : nodes)
      for (const auto &[id, weight] : node->terms)
        if (is_remote_fine_id(id) && !definitions.contains(id))
          requests[get_id_rank(id)].push_back(id);
    for (std::vector<GlobalDofId> &ids : requests) {
      std::ranges::sort(ids);
      ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    }
    requests = communicator_.all_to_all(requests);
    DefinitionMessages responses(communicator_.size());
    for (int rank = 0; rank < communicator_.size(); ++rank)
      for (const GlobalDofId id : requests[rank])
        pack_definition(responses[rank], id, compute_definition(id));
    unpack_definitions(communicator_.all_to_all(responses), definitions);
  }

  /// Collective. Substitutes definitions until each dependent node is a combination of coarse DoFs.
  void resolve_dependent_nodes() {
    Definitions definitions;
    std::vector<DependentNode *> unresolved;
    unresolved.reserve(dependent_nodes_.size());
    for (DependentNode &node : dependent_nodes_)
      unresolved.push_back(&node);
    for (int round = 0; communicator_.max(static_cast<std::int64_t>(unresolved.size())) > 0; ++round) {
      require(round < 64,
              "Multigrid: the constraints of a coarse level have a cyclic dependency, as with a "
              "constraint on the mean value. Omit that constraint: a singular problem needs none.");
      fetch_remote_definitions(unresolved, definitions);

      LinearCombination terms, substituted, uncached;
      const auto try_resolve = [&](DependentNode *node) {
        terms = node->terms;
        // A combination that needs no other rank takes two steps at once, because it is longest between them.
        for (int step = 0; step == 0 || (step == 1 && is_local(terms) && !is_resolved(terms)); ++step) {
          const bool is_first_step = round == 0 && step == 0;
          substituted.clear();
          for (const auto &[id, weight] : terms) {
            if (is_coarse_id(id)) {
              substituted.emplace_back(id, weight);
              continue;
            }
            const bool is_remote = is_remote_fine_id(id);
            LinearCombination &definition =
                (is_first_step && !is_remote) ? uncached = LinearCombination() : definitions[id];
            if (!is_remote && definition.empty())
              definition = compute_definition(id);
            node->is_constrained = !is_first_step || definition.empty() || !is_coarse_id(definition[0].first);
            for (const auto &[master, factor] : definition)
              substituted.emplace_back(convert_if_kept(master), weight * factor);
          }
          merge_terms(substituted);
          terms.swap(substituted);
        }
        node->terms = terms;
        return is_resolved(terms);
      };
      std::erase_if(unresolved, try_resolve);
    }
  }

  /// Collective. A rank's vector starts with one entry for all nodes that are zero, and one for each other
  /// constrained node of its cells. They come first because cells are ordered by their last DoF.
  Discretization make_discretization() const {
    const auto has_row = [](const DependentNode &node) { return node.is_constrained && !node.terms.empty(); };
    const int n_constrained = 1 + static_cast<int>(std::ranges::count_if(dependent_nodes_, has_row));
    const Layout owned(communicator_, n_constrained + n_kept_);
    const std::vector<std::int64_t> first_kept =
        communicator_.all_gather(owned.get_first_owned() + n_constrained);
    const auto to_global = [&](GlobalDofId id) { return first_kept[get_id_rank(~id)] + get_id_index(~id); };
    std::vector<GlobalIndex> ghosts;
    for (const DependentNode &node : dependent_nodes_)
      for (const auto &[id, weight] : node.terms)
        if (get_id_rank(~id) != communicator_.rank())
          ghosts.push_back(to_global(id));

    Discretization coarse;
    GroupDescription &group = coarse.groups.emplace_back();
    group.element.cell = fine_.get_element().cell;
    group.element.degree = coarsening_.get_coarse_degree();
    group.element.n_components = fine_.n_components();
    group.dofs.n_slots = group.element.n_slots();
    coarse.options = fine_.get_options();

    coarse.layout = std::make_shared<Layout>(communicator_, owned.n_owned(), std::move(ghosts));
    communicator_.collectively([&] {
      const auto to_local = [&](GlobalDofId id) {
        return static_cast<int>(coarse.layout->get_local_index(to_global(id)));
      };
      ConstraintList &constraints = coarse.constraints;
      const auto add_row = [&](const LinearCombination &terms) {
        for (const auto &[id, weight] : terms) {
          constraints.masters.push_back(to_local(id));
          constraints.weights.push_back(weight);
        }
        constraints.offsets.push_back(static_cast<std::int64_t>(constraints.masters.size()));
        constraints.constants.push_back(0);
        return constraints.dofs.emplace_back(constraints.dofs.size());
      };
      const int zero_dof = add_row({});
      std::vector<int> dependent_dofs;
      dependent_dofs.reserve(dependent_nodes_.size());
      for (const DependentNode &node : dependent_nodes_)
        dependent_dofs.push_back(has_row(node)        ? add_row(node.terms)
                                 : node.terms.empty() ? zero_dof
                                                      : to_local(node.terms[0].first));
      const auto get_coarse_dof = [&](int dof) {
        if (is_kept_dof(dof))
          return n_constrained + states_[dof];
        if (dof == no_dof)
          return zero_dof;
        return dependent_dofs[index_map_.has_constraint(dof)
                                  ? dependent_index_by_row_[index_map_.get_constraint_row(dof)]
                                  : dependent_index_by_id_.at(index_map_.get_id(dof))];
      };
      group.dofs.indices.reserve(std::size_t(coarsening_.cells.size()) * group.dofs.n_slots);
      for_each_kept_node([&](int dof) { group.dofs.indices.push_back(get_coarse_dof(dof)); });
    });
    return coarse;
  }

  /// Chooses one node, in one group, at which each owned fine DoF is interpolated.
  void assign_nodes_to_fine_dofs() {
    constexpr std::uint32_t no_node = InterpolationGroup::no_node;
    const std::size_t n_owned = std::exchange(states_, {}).size();
    for (Coarsening::Group &group : coarsening_.groups) {
      const std::vector<int> dofs = std::move(group.fine_dofs);
      require(dofs.size() < no_node, "Multigrid: a rank's cells have ", dofs.size(),
              " nodes; the limit is 2^32. Use more ranks.");
      group.node_of_fine_dof.assign(n_owned, no_node);
      // The first cell that has a DoF gets it, because the DoF is adjacent in memory to that cell's others.
      for (std::size_t node = dofs.size(); node-- > 0;)
        if (const int dof = dofs[node];
            index_map_.is_owned_free(dof) &&
            (&group == &first_group_ || first_group_.node_of_fine_dof[dof] == no_node))
          group.node_of_fine_dof[dof] = static_cast<std::uint32_t>(node);
    }
  }

  const CellSpace &fine_;
  const Communicator &communicator_;
  const DofIndexMap &index_map_;
  Coarsening &coarsening_;
  const Coarsening::Group &first_group_; ///< The only group that drops nodes.
  const NodePartition first_group_nodes_;
  /// For each owned fine DoF: its number among the kept ones, `unvisited`, `dropped_remotely`, or the encoded
  /// element that drops it.
  std::vector<int> states_;
  int n_kept_ = 0;
  Definitions remote_interpolations_; ///< Of the owned DoFs that other ranks drop.
  std::vector<DependentNode> dependent_nodes_;
  /// Indices into `dependent_nodes_`. Most nodes have a local constraint row, and need no hash lookup.
  std::vector<int> dependent_index_by_row_;
  std::unordered_map<GlobalDofId, int> dependent_index_by_id_;
};

} // namespace

Discretization coarsen_dofs(const CellSpace &fine, const DofIndexMap &index_map, Coarsening &coarsening) {
  return DofCoarsener(fine, index_map, coarsening).coarsen();
}

} // namespace quadrille::detail::multigrid
