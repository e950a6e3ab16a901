#include <quadrille/matrix_free/dofs/block_gather_table.h>

#include <algorithm>

namespace quadrille::detail {

BlockGatherTable::BlockGatherTable(int dim, int nodes_1d, std::span<const int> indices) {
  constexpr int block = 32;
  const int n_nodes = power(nodes_1d, dim), n_words = (n_nodes + 1) / 2,
            capacity = get_gather_list_capacity(dim, nodes_1d);
  const std::size_t n_lists = indices.size() / (n_nodes * block);
  if (n_lists == 0)
    return;
  std::vector<int> sizes(n_lists), lists(n_lists * capacity, zero_index);
  std::vector<unsigned> offsets(n_lists * n_words * block);

  struct Entry {
    int index, phases, previous; ///< `previous` is an entry with the same index, or -1.
  };
  std::vector<Entry> entries;
  const auto [lowest, highest] = std::minmax_element(indices.begin(), indices.end());
  std::vector<short> latest_entries(std::int64_t{*highest} - *lowest + 1, -1);
  const auto get_latest_entry = [&, offset = std::int64_t{*lowest}](int index) -> short & {
    return latest_entries[index - offset];
  };
  std::vector<int> node_entries(n_nodes * block), entry_offsets(node_entries.size());
  std::vector<std::int64_t> order;

  for (std::size_t list = 0; list < n_lists; ++list) {
    entries.clear();
    for (int n = 0; n < n_nodes; ++n) {
      const int phase = 1 << get_scatter_phase(dim, nodes_1d, n);
      for (int k = n * block; k < (n + 1) * block; ++k) {
        const int index = indices[list * n_nodes * block + k];
        int e = get_latest_entry(index);
        while (e >= 0 && (entries[e].phases & phase) != 0)
          e = entries[e].previous;
        if (e < 0) {
          e = static_cast<int>(entries.size());
          entries.push_back({index, 0, std::exchange(get_latest_entry(index), e)});
        }
        entries[e].phases |= phase;
        node_entries[k] = e;
      }
    }

    order.clear();
    for (const Entry &entry : entries) {
      order.push_back(std::int64_t{entry.index} * 1024 + static_cast<int>(order.size()));
      get_latest_entry(entry.index) = -1;
    }
    std::ranges::sort(order);
    sizes[list] = static_cast<int>(order.size());
    for (int k = 0; k < sizes[list]; ++k) {
      lists[list * capacity + k] = entries[order[k] & 1023].index;
      entry_offsets[order[k] & 1023] = get_padded_offset(k);
    }
    for (int k = 0; k < n_nodes * block; ++k)
      offsets[(list * n_words + k / block / 2) * block + k % block] |= entry_offsets[node_entries[k]]
                                                                       << (k / block % 2 * 16);
  }
  sizes_ = {"block gather sizes", sizes};
  lists_ = {"block gather lists", lists};
  offsets_ = {"block gather offsets", offsets};
}

} // namespace quadrille::detail
