#include <quadrille/matrix_free/functional.h>

#include <quadrille/base/kokkos.h>

namespace quadrille {

using namespace detail;

namespace {

// The shape functions of a component sum to 1, so an integral is the sum of those against each.
void sum_nodes(const LaunchArguments<double> &arguments, const int *cells, const DeviceArray<char> &is_node,
               int block, double *sums) {
  const int begin = arguments.begin, length = static_cast<int>(is_node.size());
  const double *cell_vectors = arguments.dst.vector;
  const char *is_summed = is_node.data();
  for_each_index(
      "quadrille: integrals of cells", arguments.end - begin, KOKKOS_LAMBDA(std::int64_t i) {
        const double *entries = cell_vectors + get_cell_offset(static_cast<int>(i), length, block);
        double sum = 0;
        for (int n = 0; n < length; ++n)
          sum += is_summed[n] != 0 ? entries[n * block] : 0;
        if (cells[begin + i] >= 0)
          sums[cells[begin + i]] = sum;
      });
}

/// For each slot, whether it has a node.
std::vector<char> mark_nodes(const Element &element) {
  std::vector<char> is_node(element.n_slots());
  for (int c = 0; c < element.n_components; ++c) {
    const int n = static_cast<int>(element.get_basis(c).nodes.size());
    for (int node = 0; node < power(n, element.get_dim()); ++node)
      is_node[c * element.n_slots_per_component() + get_cell_slot(node, n, element.degree + 1)] = 1;
  }
  return is_node;
}

} // namespace

Functional::Functional(OperatorDescriptor descriptor) : operator_(std::move(descriptor)) {
  const CellSpace &space = *operator_.get_space();
  const CellGroup &group = space.get_only_group();
  require(!operator_.get_physics().is_form, "make_functional: ", operator_.get_physics().name,
          " has a test function. Use make_operator().");
  const Communicator &communicator = space.get_communicator();
  const auto layout = std::make_shared<const Layout>(communicator, group.n_cells());
  communicator.collectively([&] {
    pipeline_ = std::make_unique<Pipeline<double>>(space, false);
    const CellOrder &order = group.order;
    batch_size_ = order.size();
    if (!operator_.get_physics().is_expression)
      return;
    batch_size_ = std::min(
        batch_size_, ((1 << (on_gpu ? 24 : 15)) / group.element.n_slots() / order.block + 1) * order.block);
    cell_vectors_ = {"integrals against shape functions", std::size_t(batch_size_) * group.element.n_slots()};
    cells_ = {"cells in order", order.cells};
    is_node_ = {"nodes of a cell", mark_nodes(group.element)};
    integrals_.reinit(layout);
  });
}

void Functional::run(const char *action, const Vector<double> &u) const {
  const CellSpace &space = *operator_.get_space();
  const BoundPhysics &physics = operator_.get_physics();
  space.require_layout(action, "the vector", physics.reads_input() ? *u.layout() : *space.layout());
  LaunchArguments<double> arguments = operator_.make_arguments();
  if (physics.reads_input())
    arguments.src = pipeline_->read(u.data());
  arguments.dst_access = VectorAccess::cell_wise;
  arguments.dst.vector = cell_vectors_.data();
  for (const int end = arguments.end; arguments.begin < end; arguments.begin = arguments.end) {
    arguments.end = arguments.begin + std::min(batch_size_, end - arguments.begin);
    physics.apply(arguments);
    if (physics.is_expression)
      sum_nodes(arguments, cells_.data(), is_node_, space.get_only_group().order.block, integrals_.data());
  }
  physics.mark_modified(operator_.get_coefficients());
}

const Vector<double> &Functional::integrate_cells(const Vector<double> &u) const {
  require(operator_.get_physics().is_expression, "integrate: ", operator_.get_physics().name,
          " returns no number. Call update(), or return the integrand.");
  run("integrate", u);
  return integrals_;
}

double Functional::integrate(const Vector<double> &u) const {
  return integrate_cells(u).mean_value() * static_cast<double>(integrals_.size());
}

void Functional::update(const Vector<double> &u) const { run("update", u); }

} // namespace quadrille
