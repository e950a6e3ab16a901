#include <quadrille/matrix_free/dofs/cell_colors.h>

#include <algorithm>
#include <bit>

namespace quadrille::detail {

CellColors::CellColors(const DofMap &dofs, const Layout &layout, const CellOrder &order, int n_threads) {
  if (n_threads == 1)
    return;
  // Large chunks reuse their DoFs in cache, but each color should still have several for each thread.
  chunk_size = std::max(1, std::min(65536 / dofs.n_slots, order.size() / (32 * n_threads)) / order.block) *
               order.block;

  for (const CellRange range : {order.before, order.coupled, order.after}) {
    std::vector<int> uncolored;
    for (int first = range.begin; first < range.end; first += chunk_size)
      uncolored.push_back(first);
    // Each round assigns up to 64 colors, one for each bit of a mask.
    while (!uncolored.empty()) {
      std::vector<std::uint64_t> dof_masks(layout.n_owned() + layout.n_ghosts());
      const std::size_t first_color = colors.size();
      for (const int first : std::exchange(uncolored, {})) {
        const auto for_each_mask = [&](const auto &f) {
          for (int table_index = first; table_index < std::min(first + chunk_size, range.end); ++table_index)
            if (order.cells[table_index] >= 0)
              for (const int dof : dofs.get_dofs(order.cells[table_index]))
                if (dof != no_dof)
                  f(dof_masks[dof]);
        };
        std::uint64_t used_colors = 0;
        for_each_mask([&](std::uint64_t mask) { used_colors |= mask; });
        if (~used_colors == 0) {
          uncolored.push_back(first);
          continue;
        }
        const int color = std::countr_one(used_colors);
        for_each_mask([&](std::uint64_t &mask) { mask |= std::uint64_t{1} << color; });
        colors.resize(std::max(colors.size(), first_color + color + 1), {range, {}});
        colors[first_color + color].first_cells.push_back(first);
      }
    }
  }
}

} // namespace quadrille::detail
