#include "coefficient_transfer.h"

#include <quadrille/base/kokkos.h>

namespace quadrille::detail::multigrid {
namespace {

/// The means of a fine table over the boxes of coarse points.
struct BoxMeans {
  CoefficientTable<double> table;
  const CoefficientTransfer::Overlap *overlaps;
  const double *fractions;
  int dim, n_fine, block;

  /// x, y and z select a row of `overlaps` for each direction.
  QUADRILLE_FUNCTION double compute_mean(int table_index, int x, int y, int z) const {
    if (table.kind == CoefficientKind::per_cell)
      return table.values[table_index];
    const double *cell = table.values + get_cell_offset(table_index, power(n_fine, dim), block);
    const auto average_line = [&](int row, const auto &value) QUADRILLE_INLINE {
      double sum = 0;
      for (int i = overlaps[row].first; i < overlaps[row].first + overlaps[row].count; ++i)
        sum += fractions[row * n_fine + i] * value(i);
      return sum;
    };
    const auto average_plane = [&](int k) QUADRILLE_INLINE {
      return average_line(y, [&](int j) QUADRILLE_INLINE {
        return average_line(
            x, [&](int i) QUADRILLE_INLINE { return cell[(i + n_fine * (j + n_fine * k)) * block]; });
      });
    };
    return dim == 3 ? average_line(z, average_plane) : average_plane(0);
  }
};

void average_cells(const BoxMeans &fine, int whole_cell_row, std::int64_t n_table_entries, double *means) {
  for_each_index(
      "quadrille: means of cells", n_table_entries, KOKKOS_LAMBDA(std::int64_t table_index) {
        means[table_index] =
            fine.compute_mean(static_cast<int>(table_index), whole_cell_row, whole_cell_row, whole_cell_row);
      });
}

/// A thread computes one line of a cell's n^dim points. Moves 8 B for each fine and each coarse point.
void fill_coarse_table(const BoxMeans &fine, const DeviceArray<int> &source_cells, const int *children,
                       const double *means, int n, int block, double *coarse) {
  const int *sources = source_cells.data(), lines = power(n, fine.dim - 1);
  for_each_index(
      "quadrille: coarsen a coefficient", static_cast<std::int64_t>(source_cells.size()) * lines,
      KOKKOS_LAMBDA(std::int64_t thread) {
        const int line = static_cast<int>(thread / block % lines);
        const int table_index = static_cast<int>(thread / block / lines * block + thread % block),
                  source = sources[table_index];
        double *points = coarse + get_cell_offset(table_index, lines * n, block) + line * n * block;
        // The points of a parent are its children.
        for (int i = 0; i < n; ++i)
          points[i * block] = source >= 0 ? fine.compute_mean(source, i, line % n, line / n)
                                          : means[children[(std::int64_t{~source} * lines + line) * n + i]];
      });
}

} // namespace

CoefficientTransfer::CoefficientTransfer(std::shared_ptr<const CellSpace> fine, const Level &coarse,
                                         const CellSources &sources)
    : fine_(std::move(fine)), coarse_(coarse.space) {
  const Communicator &communicator = fine_->get_communicator();
  const int dim = fine_->get_dim(), n_parents = static_cast<int>(sources.children.size() >> dim);
  std::vector<GlobalIndex> children(sources.children.size());
  if (sources.has_parents) {
    const Layout owned(communicator, fine_->get_only_group().order.size());
    std::vector<GlobalIndex> ghosts;
    for (std::size_t k = 0; k < children.size(); ++k) {
      const GlobalCellId child = sources.children[k];
      children[k] = owned.get_starts()[get_id_rank(child)] + get_id_index(child);
      if (get_id_rank(child) != communicator.rank() && coarse.table_indices[k >> dim] >= 0)
        ghosts.push_back(children[k]);
    }
    means_layout_ = std::make_shared<const Layout>(communicator, owned.n_owned(), std::move(ghosts));
  }
  communicator.collectively([&] {
    std::vector<int> local(children.size());
    std::transform(children.begin(), children.end(), local.begin(), [&](GlobalIndex child) {
      return static_cast<int>(means_layout_->get_local_index(child));
    });
    children_ = {"children of cells", local};

    const CellOrder &order = coarse_->get_only_group().order;
    std::vector<int> source_cells(order.size());
    for (int cell = 0; cell < coarse.cells.size(); ++cell)
      if (coarse.table_indices[cell] >= 0)
        source_cells[coarse.table_indices[cell]] =
            cell < n_parents ? ~cell : sources.table_indices[cell - n_parents];
    for (int table_index = 1; table_index < order.size(); ++table_index)
      if (order.cells[table_index] < 0)
        source_cells[table_index] = source_cells[table_index - 1];
    source_cells_ = {"source cells", source_cells};

    std::vector<Overlap> overlaps;
    std::vector<double> fractions;
    const auto add_interval = [&](double begin, double length) {
      Overlap overlap{0, 0};
      double from = 0;
      for (const double weight : fine_->get_element().basis.weights) {
        fractions.push_back((std::min(begin + length, from + weight) - std::max(begin, from)) / length);
        // Rounding must not let a huge value leak into the next interval.
        overlap.count += fractions.back() > 1e-10 ? 1 : 0;
        overlap.first += overlap.count == 0 ? 1 : 0;
        from += weight;
      }
      overlaps.push_back(overlap);
      return begin + length;
    };
    double begin = 0;
    for (const double length : coarse_->get_element().basis.weights)
      begin = add_interval(begin, length);
    add_interval(0, 1);
    overlaps_ = {"overlaps of intervals", overlaps};
    fractions_ = {"overlap fractions", fractions};
  });
}

Coefficients CoefficientTransfer::coarsen(const std::vector<Coefficient> &fine) const {
  const auto count_points_1d = [](const CellSpace &space) { return space.get_element().n_points_1d(); };
  Coefficients coarse;
  std::optional<GhostExchange<double>> exchange;
  DeviceArray<double> means;
  for (const Coefficient &coefficient : fine) {
    const BoxMeans from{coefficient.get_table<double>(*fine_),
                        overlaps_.data(),
                        fractions_.data(),
                        fine_->get_dim(),
                        count_points_1d(*fine_),
                        fine_->get_only_group().order.block};
    if (from.table.kind == CoefficientKind::constant) {
      coarse.emplace_back(from.table.constant);
      continue;
    }
    if (means_layout_) {
      if (!exchange)
        means_layout_->get_communicator().collectively([&] {
          exchange.emplace(means_layout_);
          means = DeviceArray<double>("means of cells", means_layout_->n_owned() + means_layout_->n_ghosts());
        });
      average_cells(from, count_points_1d(*coarse_), means_layout_->n_owned(), means.data());
      exchange.value().start_update(means.data());
      exchange.value().finish_update(means.data() + means_layout_->n_owned());
    }
    const CoefficientKind kind = means_layout_ ? CoefficientKind::per_point : from.table.kind;
    coarse.push_back(Coefficient::make_zeros(coarse_, 1, kind)[0]);
    fill_coarse_table(from, source_cells_, children_.data(), means.data(),
                      kind == CoefficientKind::per_cell ? 1 : count_points_1d(*coarse_),
                      coarse_->get_only_group().order.block,
                      coarse.back().get_table<double>(*coarse_).values);
  }
  return coarse;
}

} // namespace quadrille::detail::multigrid
