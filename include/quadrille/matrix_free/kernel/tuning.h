// The table of launch shapes.
#pragma once

#include <quadrille/matrix_free/tables.h>

#include <algorithm>

namespace quadrille::detail {

/// A layout of scratch memory.
struct BankLayout {
  int y_padding = 0, z_padding = 0;
  int cell_stride = 1; ///< Modulo the number of banks.
  /// How the lines in x and in y are assigned to the threads of a team. A line has three coordinates: 0 is
  /// the one in y or x, 1 the one in z, and 2 the cell. Coordinate order / 2 runs fastest, and order % 2
  /// swaps the other two.
  int x_order = 0, y_order = 0;
};

struct Tuning {
  /// A thread holds the last `slab_dim` directions of a cell in registers: a line, a plane or the whole cell.
  int slab_dim;
  int cells;     ///< Per GPU team.
  int registers; ///< The limit per GPU thread.
  BankLayout banks = {};
  /// For a physics that needs most of a thread's registers. The loop over the points of a line is not
  /// unrolled, the geometry is recomputed at each point, and the state is loaded one point ahead.
  bool low_register_mode = false;
  /// Whether results are sorted by entity in scratch memory before the scatter.
  bool sorts_results = false;
};

/// The layouts with the fewest bank conflicts, as contrib/benchmarks/scratch_banks.cc finds them.
struct BankChoice {
  int dim, slab_dim, points, cells;
  BankLayout in_double, in_float;
};
// clang-format off
inline constexpr BankChoice bank_choices[] = {
    {3, 2, 4, 16, {1, 0, 4, 0, 0}, {1, 0, 4, 0, 0}},
    {3, 2, 3, 32, {0, 0, 7, 0, 0}, {0, 0, 23, 0, 0}}, // A warp spans cells: any odd size works.
    {3, 1, 3, 14, {0, 5, 9, 1, 5}, {0, 21, 9, 1, 5}},
    {3, 1, 4, 8, {0, 1, 2, 0, 4}, {0, 3, 16, 0, 0}},
    {3, 1, 4, 4, {0, 1, 4, 0, 1}, {0, 3, 16, 0, 0}},
    {3, 1, 5, 5, {0, 4, 9, 1, 5}, {0, 12, 25, 1, 0}},
    {3, 1, 6, 3, {0, 5, 4, 3, 0}, {0, 13, 4, 3, 4}},
    {3, 1, 7, 3, {0, 6, 1, 1, 0}, {0, 22, 17, 1, 0}},
    {3, 1, 7, 2, {0, 6, 1, 1, 0}, {0, 6, 17, 1, 3}},
    {3, 1, 8, 2, {0, 1, 8, 2, 1}, {0, 2, 16, 0, 2}},
    {3, 1, 8, 1, {0, 2, 0, 2, 2}, {0, 3, 0, 2, 2}},
    {3, 1, 9, 3, {0, 8, 1, 1, 0}, {0, 24, 17, 1, 0}},
    {3, 1, 9, 1, {0, 8, 0, 0, 0}, {0, 8, 0, 0, 2}},
    {3, 1, 10, 1, {0, 5, 0, 2, 0}, {0, 13, 0, 2, 0}},
    {2, 1, 3, 32, {0, 0, 3, 2, 0}, {0, 0, 3, 2, 0}},
    {2, 1, 4, 32, {1, 0, 4, 0, 0}, {1, 0, 4, 0, 0}},
    {2, 1, 5, 32, {0, 0, 5, 2, 0}, {0, 0, 5, 2, 0}},
    {2, 1, 6, 16, {3, 0, 6, 0, 0}, {1, 0, 6, 2, 0}},
    {2, 1, 7, 16, {0, 0, 7, 2, 0}, {0, 0, 7, 2, 0}},
    {2, 1, 8, 16, {1, 0, 8, 0, 0}, {1, 0, 8, 0, 0}},
    {2, 1, 9, 16, {0, 0, 9, 2, 0}, {0, 0, 9, 2, 0}},
    {2, 1, 10, 16, {0, 0, 1, 2, 0}, {1, 0, 10, 2, 0}},
};
// clang-format on

/// Returns `tuning` with the scratch layout from bank_choices, or with a default one.
constexpr Tuning add_bank_layout(int dim, int points, int number_bytes, Tuning tuning) {
  tuning.banks.y_padding = on_gpu && points % 2 == 0 ? 1 : 0;
  for (const BankChoice &c : bank_choices)
    if (on_gpu && c.dim == dim && c.slab_dim == tuning.slab_dim && c.points == points &&
        c.cells == tuning.cells)
      tuning.banks = number_bytes == 8 ? c.in_double : c.in_float;
  return tuning;
}

/// One thread per line.
constexpr Tuning make_line_tuning(int dim, int points, int n_components, int registers) {
  //                           points: 0  1  2   3   4  5  6  7  8  9
  constexpr int scalar_cells[] = {0, 0, 32, 14, 4, 5, 3, 3, 2, 3},
                vector_cells[] = {0, 0, 32, 14, 8, 5, 3, 2, 1, 1};
  const int in_3d = points > 9 ? 1 : (n_components == 1 ? scalar_cells : vector_cells)[points];
  return {1, dim == 3 ? in_3d : points < 6 ? 32 : 16, registers};
}

/// Measured on an H200. Each register limit is the one at which the ready-made physics run fastest.
constexpr Tuning select_tuning(int dim, int nodes, int points, int n_components, int number_bytes,
                               bool gradients, int n_coefficients, bool needs_scratch) {
  const int n_values = n_components * power(points, dim);
  const bool interleaved = on_gpu && n_cells_per_block(dim, nodes) > 1 && !needs_scratch;
  const bool coupled = on_gpu && n_components > 1 && !needs_scratch;
  const bool low_register_mode = coupled && n_coefficients > n_components,
             is_3d_vector = coupled && dim == 3 && n_components == 3;
  Tuning tuning = make_line_tuning(dim, points, n_components,
                                   n_components > 1 ? (points <= 5 ? 128 : 168)
                                   : dim == 2       ? 64
                                   : !gradients     ? (points <= 7 ? 64 : 80)
                                   : points <= 4    ? 80
                                   : points <= 8    ? 96
                                                    : 128);
  if (!on_gpu && n_values <= 9 && !needs_scratch)
    tuning = {dim, 1, 255};
  else if (interleaved && dim == 2 && n_values <= 18 && points <= 4)
    tuning = {2, 64, n_values <= 4 ? 64 : n_values <= 9 ? 96 : n_components == 1 ? 128 : 168};
  else if (interleaved && dim == 3 && n_values <= (gradients ? 27 : 64) && n_components * nodes < 9)
    tuning = {3, 64,
              n_values == 8 || (n_values == 27 && !gradients) || (n_values == 24 && !low_register_mode)
                  ? 168
                  : 255};
  else if (interleaved && dim == 3 && n_components == 1 && points <= 4)
    tuning = {2, 16, 168};
  else if (is_3d_vector && nodes == 3 && points == 3)
    tuning = {2, 32, 168};
  else if (is_3d_vector && nodes == 4 && points == 4)
    tuning = {1, 4, 128, {}, low_register_mode, true};
  if (number_bytes == 4)
    tuning.registers = std::max(48, (tuning.registers / 2 + 15) / 16 * 16);
  tuning.registers = std::min(is_3d_vector && tuning.slab_dim < 3 ? 168 : 255,
                              tuning.registers + 16 * std::clamp(n_coefficients - n_components, 0, 2));
  tuning.low_register_mode = low_register_mode;
  return add_bank_layout(dim, points, number_bytes, tuning);
}

} // namespace quadrille::detail
