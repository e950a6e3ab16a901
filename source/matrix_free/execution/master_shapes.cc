#include "master_shapes.h"

#include <algorithm>

namespace quadrille::detail {
namespace {

/// scale times a product of one-dimensional functions, in one component.
struct Factorization {
  int component = 0;
  double scale = 1;
  std::array<int, 3> factors{};
};

/// Splits combinations into factors, and keeps each factor once.
class Factorizer {
public:
  /// The first factors are the nodal basis.
  Factorizer(int dim, int nodes) : dim_(dim), nodes_(nodes), n_nodes_(power(nodes, dim)) {
    for (int i = 0; i < nodes; ++i)
      functions.emplace_back(nodes).at(i) = 1;
  }

  std::optional<Factorization> split(const std::vector<NodeWeight> &combination) {
    const NodeWeight pivot = *std::ranges::max_element(
        combination, [](const auto &a, const auto &b) { return std::abs(a.weight) < std::abs(b.weight); });
    Factorization result{pivot.node / n_nodes_, pivot.weight};
    std::vector<double> dense(n_nodes_);
    for (const auto &[node, weight] : combination) {
      if (node / n_nodes_ != result.component || pivot.weight == 0)
        return {};
      dense[node % n_nodes_] += weight;
    }

    std::vector<double> product = {1};
    for (int d = 0; d < dim_; ++d) {
      const int stride = power(nodes_, d), pivot_index = pivot.node / stride % nodes_;
      std::vector<double> line(nodes_);
      for (int i = 0; i < nodes_; ++i)
        line[i] = dense[pivot.node % n_nodes_ + (i - pivot_index) * stride] / pivot.weight;
      result.factors[d] = insert_factor(line, pivot_index);
      const std::vector<double> &factor = functions[result.factors[d]];
      result.scale /= factor[pivot_index];
      product.resize(stride * nodes_);
      for (int n = stride * nodes_ - 1; n >= 0; --n)
        product[n] = product[n % stride] * factor[n / stride];
    }
    // deal.II drops weights below 1e-14.
    const double tolerance = 3e-14 * std::max(1., std::abs(pivot.weight));
    for (int n = 0; n < n_nodes_; ++n)
      if (!(std::abs(dense[n] - result.scale * product[n]) <=
            std::min(tolerance, 1e-9 * std::abs(pivot.weight))))
        return {};
    return result;
  }

  std::vector<std::vector<double>> functions;

private:
  /// The index of a function that is a multiple of `line`, whose largest entry is the 1 at `pivot_index`.
  int insert_factor(const std::vector<double> &line, int pivot_index) {
    const auto match = std::ranges::find_if(functions, [&](const std::vector<double> &f) {
      return std::abs(f[pivot_index]) > 0.5 &&
             std::equal(f.begin(), f.end(), line.begin(),
                        [&](double a, double b) { return std::abs(a - f[pivot_index] * b) < 1e-12; });
    });
    const int index = static_cast<int>(match - functions.begin());
    if (match == functions.end())
      functions.push_back(line);
    return index;
  }

  int dim_, nodes_, n_nodes_;
};

/// The factors that a run of the diagonal kernel has in each direction.
using Layer = std::array<std::vector<int>, 3>;

/// Puts the factors into the first layer with free slots. Returns that layer, and the node that stands for
/// them.
std::pair<int, int> insert_into_layers(std::vector<Layer> &layers, const Factorization &product, int dim,
                                       int nodes) {
  const auto slot = [&](const Layer &layer, int d) {
    return static_cast<int>(std::find(layer[d].begin(), layer[d].end(), product.factors[d]) -
                            layer[d].begin());
  };
  const auto index =
      std::ranges::find_if(
          layers, [&](const Layer &l) { return std::max({slot(l, 0), slot(l, 1), slot(l, 2)}) < nodes; }) -
      layers.begin();
  layers.resize(std::max<std::size_t>(layers.size(), index + 1));
  Layer &layer = layers[index];
  int node = product.component;
  for (int d = dim - 1; d >= 0; --d) {
    node = node * nodes + slot(layer, d);
    if (slot(layer, d) == static_cast<int>(layer[d].size()))
      layer[d].push_back(product.factors[d]);
  }
  return {static_cast<int>(index), node};
}

} // namespace

MasterShapes::MasterShapes(const CellSpace &space, int shift, ColumnFunction get_column)
    : element_(&space.get_element()), constraints_(&space.get_constraints()), shift_(shift),
      get_column_(std::move(get_column)) {
  const int nodes = element_->degree + 1;
  std::vector<double> identity(nodes * nodes);
  for (int i = 0; i < nodes; ++i)
    identity[i * nodes + i] = 1;
  insert_table(identity);
  if (!space.get_only_group().order.with_masters.empty())
    master_indices_.assign(space.layout()->n_owned() + space.layout()->n_ghosts(), -1);
}

const MasterShapes::Pattern &MasterShapes::analyze(std::span<const int> dofs, std::vector<int> &masters) {
  const int length = static_cast<int>(dofs.size()), n_nodes = element_->n_slots_per_component();
  masters.clear();
  const auto insert_master = [&](int dof) {
    if (master_indices_[dof] < 0) {
      master_indices_[dof] = static_cast<int>(masters.size());
      masters.push_back(dof);
    }
    return master_indices_[dof];
  };
  const auto for_each_row = [&](const auto &f) {
    for (int node = 0; node < length; ++node)
      if (const ConstraintTable::Row *row = constraints_->find_row(dofs[node]); row && row->n_masters > 0)
        f(node, *row);
  };

  // The key has all that the pattern depends on, and is far shorter than the rows.
  key_.clear();
  master_offsets_.clear();
  for_each_row([&](int node, const ConstraintTable::Row &row) {
    const auto match = std::ranges::find(master_offsets_, row.master_offset);
    key_.insert(key_.end(), {node, row.weight_offset, row.n_masters, int(match - master_offsets_.begin())});
    if (match != master_offsets_.end())
      return;
    master_offsets_.push_back(row.master_offset);
    for (const int master : constraints_->get_masters(row))
      key_.push_back(insert_master(master));
  });
  // With a shift, the other components at a master's node get contributions from the constraints too.
  for (int node = 0; node < length && shift_ != 0; ++node)
    if (get_master_index(dofs[node]) >= 0)
      for (int other = node % n_nodes; other < length; other += n_nodes)
        if (constraints_->is_unconstrained(dofs[other]))
          insert_master(dofs[other]);
  std::vector<int> own_nodes(masters.size(), -1), columns(masters.size());
  for (int node = 0; node < length; ++node)
    if (const int index = get_master_index(dofs[node]); index >= 0)
      own_nodes[index] = node;
  std::ranges::transform(masters, columns.begin(), [&](int master) {
    return get_master_index(shift_ == 0 ? master : get_column_(master));
  });
  key_.push_back(-1);
  key_.insert(key_.end(), own_nodes.begin(), own_nodes.end());
  key_.insert(key_.end(), columns.begin(), columns.end());

  const auto [entry, is_new] = patterns_.try_emplace(key_);
  if (is_new) {
    std::vector<Combination> shapes(masters.size());
    for_each_row([&](int node, const ConstraintTable::Row &row) {
      constraints_->for_each_master(row.dof, [&](int master, double weight) {
        shapes[master_indices_[master]].push_back({node, weight});
      });
    });
    for (std::size_t m = 0; m < masters.size(); ++m)
      if (own_nodes[m] >= 0)
        shapes[m].push_back({own_nodes[m], 1});
    entry->second = make_pattern(shapes, own_nodes, columns);
  }
  for (const int master : masters)
    master_indices_[master] = -1;
  return entry->second;
}

MasterShapes::Pattern MasterShapes::make_pattern(const std::vector<Combination> &shapes,
                                                 const std::vector<int> &own_nodes,
                                                 const std::vector<int> &columns) {
  const int dim = element_->get_dim(), nodes = element_->degree + 1,
            n_masters = static_cast<int>(shapes.size());
  Pattern pattern;
  Factorizer factors(dim, nodes);
  std::vector<std::optional<Factorization>> split(n_masters);
  std::transform(shapes.begin(), shapes.end(), split.begin(),
                 [&](const auto &c) { return factors.split(c); });

  std::vector<Layer> layers;
  const auto add_to_layers = [&](int master, const Factorization &product, double weight) {
    const auto [layer, node] = insert_into_layers(layers, product, dim, nodes);
    pattern.layer_products.push_back({master, layer, store({{node, weight}})});
  };
  for (int m = 0; m < n_masters; ++m) {
    if (columns[m] < 0)
      continue;
    const std::optional<Factorization> &row = split[m], &column = split[columns[m]];
    if (row && column && row->factors == column->factors &&
        column->component == (row->component + shift_) % element_->n_components) {
      add_to_layers(m, *row, row->scale * column->scale);
      continue;
    }
    const WeightRange test = store(shapes[m]);
    pattern.application_products.push_back({m, static_cast<int>(pattern.applications.size()), test});
    pattern.applications.push_back(columns[m] == m ? test : store(shapes[columns[m]]));
  }
  // The plain diagonal already holds a part for a master that is one of the cell's own DoFs.
  for (int m = 0; m < n_masters; ++m)
    if (own_nodes[m] >= 0 && columns[m] >= 0)
      add_to_layers(m, factors.split({{own_nodes[m], 1}}).value(), -1);

  for (const Layer &layer : layers) {
    std::array<int, 3> &table_indices = pattern.layers.emplace_back();
    for (int d = 0; d < dim; ++d) {
      std::vector<double> functions;
      for (const int factor : layer[d])
        functions.insert(functions.end(), factors.functions[factor].begin(), factors.functions[factor].end());
      functions.resize(nodes * nodes);
      table_indices[d] = insert_table(functions);
    }
  }
  return pattern;
}

WeightRange MasterShapes::store(const Combination &combination) {
  require(weights.size() + combination.size() <= std::numeric_limits<int>::max(),
          "diagonal: the constraints of one rank have more than 2^31 entries on its cells. Use more ranks.");
  weights.insert(weights.end(), combination.begin(), combination.end());
  return {static_cast<int>(weights.size() - combination.size()), static_cast<int>(combination.size())};
}

int MasterShapes::insert_table(std::vector<double> functions) {
  const int next = static_cast<int>(tables.size());
  return tables.try_emplace(std::move(functions), next).first->second;
}

} // namespace quadrille::detail
