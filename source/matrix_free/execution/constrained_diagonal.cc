#include <quadrille/matrix_free/execution/constrained_diagonal.h>

#include "master_shapes.h"

#include <quadrille/base/kokkos.h>

namespace quadrille::detail {
namespace {

/// The number of cells that a list entry stands for: a CPU cannot launch single SIMD lanes.
int get_lane_count(const CellOrder &order) { return on_gpu ? 1 : order.block; }

/// A sum over the cell-wise result at a position of a list.
struct Product {
  int position;
  WeightRange weights;
};

/// Runs of one kernel on listed cells, while they are collected. A Run is what a position needs.
template <typename Run>
struct Runs {
  std::vector<int> listed_cells, masters;
  std::vector<Run> runs;
  std::vector<Product> products;

  /// Adds one lane of the cells that start at `first_cell`, and at `first_position` of the list.
  void add(int first_cell, int lane, int n_lanes, std::size_t first_position,
           const std::vector<Run> &cell_runs, const std::vector<MasterShapes::Product> &sums,
           const std::vector<int> &cell_masters) {
    require(first_position + cell_runs.size() * n_lanes < std::numeric_limits<int>::max(),
            "diagonal: the constraints of one rank need more than 2^31 runs of a cell. Use more ranks.");
    runs.resize(std::max(runs.size(), first_position + cell_runs.size() * n_lanes));
    listed_cells.resize(runs.size() / n_lanes, first_cell);
    for (std::size_t r = 0; r < cell_runs.size(); ++r)
      runs[first_position + r * n_lanes + lane] = cell_runs[r];
    for (const auto &sum : sums) {
      products.push_back({static_cast<int>(first_position) + sum.run * n_lanes + lane, sum.weights});
      masters.push_back(cell_masters[sum.master]);
    }
  }
};

/// Runs on the device, split into batches whose results fit the workspace.
struct Stage {
  Stage() = default;
  /// Appends the master of each product.
  template <typename Run>
  Stage(const Runs<Run> &runs, int batch, std::vector<int> &masters)
      : n_positions(static_cast<int>(runs.runs.size())), first_result(masters.size()),
        listed_cells("cells with masters", runs.listed_cells) {
    std::vector<std::vector<std::size_t>> batch_products((n_positions + batch - 1) / batch);
    for (std::size_t p = 0; p < runs.products.size(); ++p)
      batch_products[runs.products[p].position / batch].push_back(p);
    std::vector<Product> sorted;
    for (const auto &members : batch_products) {
      for (const std::size_t p : members) {
        sorted.push_back(runs.products[p]);
        masters.push_back(runs.masters[p]);
      }
      batch_offsets.push_back(sorted.size());
    }
    products = {"products of masters", sorted};
  }

  int n_positions = 0;
  std::size_t first_result = 0;
  std::vector<std::size_t> batch_offsets = {0}; ///< Of each batch's products.
  DeviceArray<int> listed_cells;
  DeviceArray<Product> products;
};

/// Cell-wise entries, with their weights.
struct CellWise {
  int length, block;
  const NodeWeight *weights;

  /// Calls f(offset, weight).
  template <typename F>
  QUADRILLE_FUNCTION void for_each(int position, WeightRange range, const F &f) const {
    for (int k = range.first; k < range.first + range.count; ++k)
      f(get_cell_offset(position, length, block) + weights[k].node * block, weights[k].weight);
  }
};

void set_inputs(const CellWise &cells, const WeightRange *inputs, int count, double *entries) {
  zero_on_device(entries, std::size_t((count + cells.block - 1) / cells.block) * cells.block * cells.length);
  for_each_index(
      "quadrille: shape functions of masters", count, KOKKOS_LAMBDA(std::int64_t i) {
        cells.for_each(static_cast<int>(i), inputs[i],
                       [&](std::int64_t offset, double weight) { entries[offset] = weight; });
      });
}

void compute_products(const CellWise &cells, const Product *products, std::int64_t count, int first_position,
                      const double *entries, double *results) {
  for_each_index(
      "quadrille: diagonal entries of masters", count, KOKKOS_LAMBDA(std::int64_t i) {
        double sum = 0;
        cells.for_each(products[i].position - first_position, products[i].weights,
                       [&](std::int64_t offset, double weight) { sum += weight * entries[offset]; });
        results[i] = sum;
      });
}

} // namespace

struct DiagonalTables {
  const CellGroup *group = nullptr;
  DiagonalArguments arguments;
  int batch = 0;
  std::size_t n_products = 0;
  Stage layers, applications;
  DeviceArray<double> squares;
  DeviceArray<NodeWeight> weights;
  DeviceArray<int> layer_tables;
  DeviceArray<WeightRange> application_inputs;
  std::optional<OrderedSum> sum;
};

std::shared_ptr<const DiagonalTables> make_diagonal_tables(const CellSpace &space, int shift,
                                                           const ColumnFunction &get_column) {
  const Element &element = space.get_element();
  const CellOrder &order = space.get_only_group().order;
  const DofMap &dofs = space.get_only_group().dofs;
  const int block = order.block, length = element.n_slots(), n_lanes = get_lane_count(order);
  MasterShapes shapes(space, shift, get_column);
  Runs<std::array<int, 3>> layers;
  Runs<WeightRange> applications;
  std::vector<int> masters;
  for (int first = order.with_masters.begin; first < order.with_masters.end; first += n_lanes) {
    const std::size_t first_layer = layers.runs.size(), first_application = applications.runs.size();
    for (int lane = 0; lane < n_lanes && order.cells[first + lane] >= 0; ++lane) {
      const auto &pattern = shapes.analyze(dofs.get_dofs(order.cells[first + lane]), masters);
      layers.add(first, lane, n_lanes, first_layer, pattern.layers, pattern.layer_products, masters);
      applications.add(first, lane, n_lanes, first_application, pattern.applications,
                       pattern.application_products, masters);
    }
  }

  const auto result = std::make_shared<DiagonalTables>();
  DiagonalTables &t = *result;
  t.group = &space.get_only_group();
  const int n_tables = static_cast<int>(shapes.tables.size()), n_slots = element.degree + 1;
  const std::size_t table_size = 3 * n_slots * element.basis.points.size();
  const int n_bases = element.has_mixed_degrees() ? element.n_components : 1;
  std::vector<double> squares(table_size * n_tables * n_bases);
  for (int c = 0; c < n_bases; ++c)
    for (const auto &[functions, index] : shapes.tables)
      std::copy_n(element.get_basis(c).compute_squares(n_slots, functions).begin(), table_size,
                  &squares[table_size * (c * n_tables + index)]);
  t.squares = {"squares of shape functions", squares};
  t.arguments = {t.squares.data(), element.has_mixed_degrees() ? n_tables : 0, nullptr, shift};
  if (layers.products.empty() && applications.products.empty())
    return result;

  // A GPU is fastest with few launches, and a CPU with a batch that fits its cache.
  t.batch = ((1 << (on_gpu ? 23 : 17)) / length / block + 1) * block;
  masters.clear();
  t.layers = Stage(layers, t.batch, masters);
  t.applications = Stage(applications, t.batch, masters);
  t.n_products = masters.size();
  t.weights = {"weights of masters", shapes.weights};
  std::vector<int> tables;
  for (const auto &layer : layers.runs)
    tables.insert(tables.end(), layer.begin(), layer.begin() + element.get_dim());
  t.layer_tables = {"tables of layers", tables};
  t.application_inputs = {"inputs of applications", applications.runs};
  for (int &master : masters)
    master = space.get_buffer().get_entry_index(master);
  t.sum.emplace(masters, space.layout()->n_owned(), space.get_buffer().size());
  return result;
}

std::shared_ptr<const DiagonalTables> get_diagonal_tables(const CellSpace &space) {
  std::shared_ptr<const DiagonalTables> &tables = space.get_diagonal_cache();
  if (!tables)
    tables = make_diagonal_tables(space);
  return tables;
}

ConstrainedDiagonal::ConstrainedDiagonal(std::shared_ptr<const DiagonalTables> tables)
    : tables_(std::move(tables)) {
  const DiagonalTables &t = *tables_;
  if (!t.sum)
    return;
  const auto get_workspace_size = [&](int positions) {
    return std::size_t(std::min(t.batch, positions) + t.group->order.block) * t.group->element.n_slots();
  };
  inputs_ = {"shape functions of masters", get_workspace_size(t.applications.n_positions)};
  outputs_ = {"workspace of the diagonal",
              get_workspace_size(std::max(t.layers.n_positions, t.applications.n_positions))};
  results_ = {"diagonal entries of masters", t.n_products};
}

void ConstrainedDiagonal::compute(double *diagonal, Pipeline<double> &pipeline,
                                  LaunchArguments<double> arguments, const CellKernel<double> &apply_kernel,
                                  const CellKernel<double> &diagonal_kernel) {
  const DiagonalTables &t = *tables_;
  const CellWise cell_wise{t.group->element.n_slots(), t.group->order.block, t.weights.data()};
  arguments.diagonal = t.arguments;
  // Calls kernel(batch, first position) for each batch, and computes its products.
  const auto run_stage = [&](const Stage &stage, const auto &kernel) {
    LaunchArguments<double> batch = arguments;
    batch.group = get_lane_count(t.group->order);
    batch.src_access = batch.dst_access = VectorAccess::cell_wise;
    batch.src.vector = inputs_.data();
    batch.dst.vector = outputs_.data();
    for (int b = 0, first = 0; first < stage.n_positions; ++b, first += t.batch) {
      batch.listed = stage.listed_cells.data() + first / batch.group;
      batch.n_listed = std::min(t.batch, stage.n_positions - first) / batch.group;
      kernel(batch, first);
      compute_products(cell_wise, stage.products.data() + stage.batch_offsets[b],
                       static_cast<std::int64_t>(stage.batch_offsets[b + 1] - stage.batch_offsets[b]), first,
                       outputs_.data(), results_.data() + stage.first_result + stage.batch_offsets[b]);
    }
  };
  Pipeline<double>::Options options;
  options.dst = diagonal;
  options.apply_constraints_transpose = [&](GhostedVectorView<double> entries) {
    if (!t.sum)
      return;
    run_stage(t.layers, [&](LaunchArguments<double> &batch, int first) {
      batch.diagonal.tables = t.layer_tables.data() + std::int64_t{first} * t.group->element.get_dim();
      diagonal_kernel(batch);
    });
    run_stage(t.applications, [&](const LaunchArguments<double> &batch, int first) {
      set_inputs(cell_wise, t.application_inputs.data() + first, batch.n_listed * batch.group,
                 inputs_.data());
      apply_kernel(batch);
    });
    t.sum->sum(entries, results_.data(), true);
  };
  pipeline.run(options, {arguments, diagonal_kernel});
}

} // namespace quadrille::detail
