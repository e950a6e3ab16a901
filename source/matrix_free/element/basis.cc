#include <quadrille/matrix_free/element/basis.h>

#include <quadrille/matrix_free/element/lagrange.h>

#include <functional>

namespace quadrille::detail {
namespace {

/// The Lagrange polynomial of node i at x, without the factor of `skipped_node`.
long double evaluate_lagrange(std::span<const double> nodes, int i, long double x, int skipped_node = -1) {
  long double product = 1;
  for (int k = 0; k < static_cast<int>(nodes.size()); ++k)
    if (k != i && k != skipped_node)
      product *= (x - nodes[k]) / (static_cast<long double>(nodes[i]) - nodes[k]);
  return product;
}

long double differentiate_lagrange(std::span<const double> nodes, int i, long double x) {
  long double sum = 0;
  for (int k = 0; k < static_cast<int>(nodes.size()); ++k)
    if (k != i)
      sum += evaluate_lagrange(nodes, i, x, k) / (static_cast<long double>(nodes[i]) - nodes[k]);
  return sum;
}

/// Appends the upper rows of a matrix, in the form that splits_even_odd() selects.
void append_matrix(std::vector<double> &packed, int rows, int columns,
                   const std::function<long double(int, int)> &entry) {
  const int n_even = (columns + 1) / 2;
  for (int r = 0; r < (rows + 1) / 2; ++r)
    for (int c = 0; c < columns; ++c) {
      const int left = c % n_even, right = columns - 1 - left;
      packed.push_back(static_cast<double>(!splits_even_odd(rows, columns) ? entry(r, c)
                                           : c < n_even ? (entry(r, left) + entry(r, right)) / 2
                                                        : (entry(r, left) - entry(r, right)) / 2));
    }
}

} // namespace

std::vector<double> compute_lagrange_matrix(const std::vector<double> &nodes,
                                            const std::vector<double> &points, bool differentiate) {
  std::vector<double> matrix;
  for (const double x : points)
    for (int i = 0; i < static_cast<int>(nodes.size()); ++i)
      matrix.push_back(static_cast<double>(differentiate ? differentiate_lagrange(nodes, i, x)
                                                         : evaluate_lagrange(nodes, i, x)));
  return matrix;
}

std::vector<double> Basis::pack_matrices(int n_slots, std::span<const double> test_nodes) const {
  const int n_points = static_cast<int>(points.size());
  const auto value = [&](std::span<const double> own_nodes, int q, int slot) -> long double {
    // A middle node without a middle slot has the two next to the middle, of which the second stays empty.
    const int n = static_cast<int>(own_nodes.size());
    for (int i = 0; i < n; ++i)
      if (slot == get_line_slot(i, n, n_slots) || slot == n_slots - 1 - get_line_slot(n - 1 - i, n, n_slots))
        return evaluate_lagrange(own_nodes, i, points[q]);
    return 0;
  };
  const auto derivative = [&](int q, int i) { return differentiate_lagrange(points, i, points[q]); };
  std::vector<double> entries;
  append_matrix(entries, n_points, n_slots, [&](int q, int slot) { return value(nodes, q, slot); });
  append_matrix(entries, n_slots, n_points,
                [&](int slot, int q) { return value(test_nodes, q, slot) * weights[q]; });
  append_matrix(entries, n_points, n_points, derivative);
  append_matrix(entries, n_points, n_points,
                [&](int i, int q) { return derivative(q, i) * weights[q] / weights[i]; });
  entries.insert(entries.end(), points.begin(), points.end());
  entries.insert(entries.end(), weights.begin(), weights.end());
  return entries;
}

std::vector<double> Basis::pack_inverse_matrices(std::span<const double> sample_points) const {
  const int n = static_cast<int>(nodes.size());
  std::vector<double> entries;
  append_matrix(entries, n, n, [&](int q, int i) { return evaluate_lagrange(sample_points, q, nodes[i]); });
  append_matrix(entries, n, n, [&](int i, int q) { return evaluate_lagrange(sample_points, q, nodes[i]); });
  entries.resize(2 * (entries.size() + n));
  return entries;
}

std::vector<double> Basis::compute_squares(int n_slots, std::span<const double> functions) const {
  const int n_nodes = static_cast<int>(nodes.size()), n_points = static_cast<int>(points.size());
  std::vector<double> entries(3 * n_points * n_slots);
  for (int q = 0; q < n_points; ++q) {
    std::vector<long double> values(n_slots), derivatives(n_slots);
    for (int i = 0; i < n_nodes; ++i) {
      const long double value = evaluate_lagrange(nodes, i, points[q]),
                        derivative = differentiate_lagrange(nodes, i, points[q]);
      for (int f = 0; f < n_slots; ++f) {
        values[f] += functions[f * n_slots + get_line_slot(i, n_nodes, n_slots)] * value;
        derivatives[f] += functions[f * n_slots + get_line_slot(i, n_nodes, n_slots)] * derivative;
      }
    }
    for (int k = 0; k < 3; ++k)
      for (int f = 0; f < n_slots; ++f)
        entries[(k * n_points + q) * n_slots + f] = static_cast<double>(
            weights[q] * (k > 0 ? derivatives : values)[f] * (k > 1 ? derivatives : values)[f]);
  }
  return entries;
}

} // namespace quadrille::detail
