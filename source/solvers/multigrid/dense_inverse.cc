#include "dense_inverse.h"

#include <quadrille/base/detail/team.h>

#include <algorithm>

namespace quadrille::detail::multigrid {
namespace {

constexpr int team_size = 128;

/// Gauss-Jordan elimination in place, on a matrix with a unit diagonal.
struct Elimination {
  double *a;
  int n, k;
  /// Copies of row and column k; then the pivot's inverse, and the most negative pivot so far.
  double *row, *column, *state;
  /// The bound of the matrix's rounding errors.
  double tolerance;

  /// The pivot is the energy of a vector that the column holds. If it is within the rounding errors, that
  /// vector is in the null space, and an inverse of zero removes the DoF.
  struct FindPivot;
  struct Eliminate;
};

struct Elimination::FindPivot : Elimination {
  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    const double squared_norm = 1 + compute_team_sum(team, n, [&](int i) {
                                  row[i] = a[std::int64_t{k} * n + i];
                                  column[i] = a[std::int64_t{i} * n + k];
                                  return i < k ? column[i] * column[i] : 0;
                                });
    if (team.team_rank() == 0) {
      const double pivot = a[std::int64_t{k} * n + k], quotient = pivot / squared_norm;
      state[0] = quotient > tolerance ? 1 / pivot : 0;
      state[1] = quotient < state[1] ? quotient : state[1];
    }
  }
};

struct Elimination::Eliminate : Elimination {
  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    const int i = team.league_rank();
    double *team_row = a + std::int64_t{i} * n;
    const double inverse = state[0], factor = column[i] * inverse;
    if (i == k)
      for_each_team_index<team_size>(team, n,
                                     [&](int j) { team_row[j] = j == k ? inverse : row[j] * inverse; });
    else if (column[i] != 0)
      for_each_team_index<team_size>(
          team, n, [&](int j) { team_row[j] = j == k ? -factor : team_row[j] - factor * row[j]; });
  }
};

/// Returns whether no pivot was negative beyond rounding.
bool invert_in_place(DeviceArray<double> &matrix, int n, double tolerance) {
  DeviceArray<double> work("pivots", std::vector<double>(2 * n + 2));
  for (Elimination step{matrix.data(), n, 0, work.data(), work.data() + n, work.data() + 2 * n, tolerance};
       step.k < n; ++step.k) {
    for_each_team<4 * team_size>("quadrille: find pivot", 1, Elimination::FindPivot{step});
    for_each_team<team_size>("quadrille: eliminate", n, Elimination::Eliminate{step});
  }
  return work.to_host().back() > -std::max(1e-9, tolerance);
}

void scale_both_sides(double *matrix, const double *factors, std::int64_t n) {
  for_each_index(
      "quadrille: scale inverse", n * n,
      KOKKOS_LAMBDA(std::int64_t e) { matrix[e] *= factors[e / n] * factors[e % n]; });
}

struct DenseProduct {
  const double *inverse, *src;
  const int *columns, *rows;
  int n;
  double *dst;

  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    const std::int64_t row = rows[team.league_rank()];
    const double sum = compute_team_sum(team, row < 0 ? 0 : n,
                                        [&](int j) { return inverse[row * n + j] * src[columns[j]]; });
    if (team.team_rank() == 0)
      dst[team.league_rank()] = sum;
  }
};

} // namespace

DenseInverse::DenseInverse(std::shared_ptr<const Layout> layout, const Triplets<double> &matrix,
                           double diagonal_scale)
    : layout_(std::move(layout)) {
  struct Triplet {
    int row, column;
    double value;
  };
  const Communicator &communicator = layout_->get_communicator();
  std::vector<Triplet> owned_entries(matrix.size());
  for (std::size_t e = 0; e < owned_entries.size(); ++e)
    owned_entries[e] = {int(matrix.coordinates.rows[e]), int(matrix.coordinates.columns[e]),
                        matrix.values[e]};
  const auto all_entries = communicator.all_to_all(std::vector(communicator.size(), owned_entries));

  communicator.collectively([&] {
    std::vector<double> diagonal(layout_->size()), factors;
    for (const auto &rank_entries : all_entries)
      for (const auto &[row, column, value] : rank_entries)
        diagonal[row] += row == column ? value : 0;
    std::vector<int> dense_indices(diagonal.size(), -1), columns;
    for (int i = 0; i < static_cast<int>(diagonal.size()); ++i)
      if (diagonal[i] != 0) {
        require(std::isfinite(diagonal[i]),
                "the operator gives NaN or infinity. Check its physics and coefficients.");
        dense_indices[i] = static_cast<int>(columns.size());
        columns.push_back(i);
        factors.push_back(1 / std::sqrt(std::abs(diagonal[i])));
      }
    const std::size_t n = columns.size();
    std::vector<double> dense(n * n);
    for (const auto &rank_entries : all_entries)
      for (const auto &[row, column, value] : rank_entries)
        if (const int i = dense_indices[row], j = dense_indices[column]; i >= 0 && j >= 0)
          dense[i * n + j] += factors[i] * value * factors[j];

    inverse_ = {"coarse inverse", dense};
    // The smallest factor belongs to the largest diagonal entry.
    const double smallest_factor = n > 0 ? std::ranges::min(factors) : 0;
    const double error_growth = std::max(1., diagonal_scale * smallest_factor * smallest_factor);
    is_semidefinite_ = invert_in_place(inverse_, static_cast<int>(n), 1e-14 * error_growth);
    const DeviceArray<double> scales("coarse scales", factors);
    scale_both_sides(inverse_.data(), scales.data(), static_cast<std::int64_t>(n));
    columns_ = {"coarse columns", columns};
    const auto first = dense_indices.begin() + layout_->get_first_owned();
    rows_ = {"coarse rows", std::vector<int>(first, first + layout_->n_owned())};
    gathered_ = DeviceArray<double>("coarse right-hand side", communicator.size() > 1 ? diagonal.size() : 0);
  });
  is_semidefinite_ = communicator.max(is_semidefinite_ ? 0 : 1) == 0;
}

void DenseInverse::solve(Vector<double> &x, const Vector<double> &b) {
  const double *full_rhs = b.data();
  if (const Communicator &communicator = layout_->get_communicator(); communicator.size() > 1) {
    std::vector<double> entries(gathered_.size());
    download(entries.data() + layout_->get_first_owned(), b.data(), layout_->n_owned());
    communicator.sum(entries);
    upload(gathered_.data(), entries.data(), entries.size());
    full_rhs = gathered_.data();
  }
  for_each_team<team_size>("quadrille: coarse solve", layout_->n_owned(),
                           DenseProduct{inverse_.data(), full_rhs, columns_.data(), rows_.data(),
                                        static_cast<int>(columns_.size()), x.data()});
}

} // namespace quadrille::detail::multigrid
