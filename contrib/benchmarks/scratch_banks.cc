// quadrille-scratch-banks: finds the shared memory layout with the fewest bank conflicts, for the table in
// kernel/tuning.h.
#include "program.h"

#include <array>

using namespace quadrille;

namespace {

/// Returns the shared memory transactions of one access by every thread of a team, relative to the
/// conflict-free count.
double compute_conflict_factor(const std::array<int, 3> &sizes, int order, const std::array<int, 3> &strides,
                               int n_banks) {
  const int n_threads = sizes[0] * sizes[1] * sizes[2];
  int total = 0, conflict_free_count = 0;
  for (int first = 0; first < n_threads; first += n_banks, ++conflict_free_count) {
    std::vector<int> bank_access_counts(n_banks);
    for (int thread = first; thread < std::min(n_threads, first + n_banks); ++thread) {
      std::array<int, 3> coordinates{};
      for (int k = 0, remainder = thread; k < 3; ++k) {
        const int coordinate = (order / 2 + k * (1 + order % 2)) % 3;
        coordinates[coordinate] = remainder % sizes[coordinate];
        remainder /= sizes[coordinate];
      }
      ++bank_access_counts[(coordinates[0] * strides[0] + coordinates[1] * strides[1] +
                            coordinates[2] * strides[2]) %
                           n_banks];
    }
    total += *std::ranges::max_element(bank_access_counts);
  }
  return static_cast<double>(total) / conflict_free_count;
}

} // namespace

int main(int argc, char **argv) {
  Program program("quadrille-scratch-banks",
                  "Finds the shared memory layout with the fewest bank conflicts.");
  int dim = 3, slab_dim = 1, points = 5, cells = 5, bytes = 8;
  program.add_option("dim", dim, "Space dimension")->required()->check(CLI::Range(2, 3));
  program
      .add_option("held", slab_dim,
                  "Directions that a thread keeps in registers: 1 for a line, 2 for a plane")
      ->required()
      ->check(CLI::Range(1, 2));
  program.add_option("points", points, "Quadrature points in each direction")
      ->required()
      ->check(CLI::Range(2, 14));
  program.add_option("cells", cells, "Cells per team")->required()->check(CLI::Range(1, 128));
  program.add_option("bytes", bytes, "Size of the number type")->required()->check(CLI::IsMember({4, 8}));
  return program.run(argc, argv, [&] {
    const int n_banks = 128 / bytes;
    const bool has_y = dim - slab_dim == 2;
    const std::array<int, 3> sizes = {points, has_y ? points : 1, cells};
    const auto find_best_order = [&](const std::array<int, 3> &strides) {
      std::pair<double, int> best = {HUGE_VAL, 0};
      for (int order = 0; order < 6; ++order)
        best = std::min(best, {compute_conflict_factor(sizes, order, strides, n_banks), order});
      return best;
    };
    double min_cost = HUGE_VAL, best_factor = 0;
    nlohmann::ordered_json best;
    for (int y_padding = 0; y_padding < 4; ++y_padding)
      for (int z_padding = 0; z_padding < (dim == 3 ? n_banks : 1); ++z_padding)
        for (int cell_stride = 0; cell_stride < n_banks; ++cell_stride) {
          const int y = points + y_padding, z = y * points + z_padding;
          const auto [factor_x, x_order] = find_best_order({y, z, cell_stride});
          const auto [factor_y, y_order] = find_best_order({1, z, cell_stride});
          const double factor_slab = compute_conflict_factor(sizes, 0, {1, y, cell_stride}, n_banks);
          // The weights are the access counts of a Laplace kernel. Padding has a small penalty, as do
          // geometry monomials in the same bank.
          const double mean =
              has_y ? (9 * factor_slab + 6 * factor_x + 8 * factor_y) / 23 : (factor_slab + factor_x) / 2;
          const double cost = mean + 0.1 * z / (points * points) + (cell_stride == 0 && cells > 1 ? 0.05 : 0);
          if (cost < min_cost) {
            min_cost = cost;
            best_factor = mean;
            best = {y_padding, z_padding, cell_stride, x_order, has_y ? y_order : 0};
          }
        }
    program.print_report({{"banks", best}, {"passes", best_factor}}, best.dump() + " takes " +
                                                                         std::to_string(best_factor) +
                                                                         " times the fewest passes\n");
  });
}
