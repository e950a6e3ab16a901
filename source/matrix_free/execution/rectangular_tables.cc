#include <quadrille/matrix_free/execution/rectangular_tables.h>

#include <quadrille/base/runtime.h>

#include <algorithm>

namespace quadrille::detail {
namespace {

constexpr int trial_half = 0, test_half = 1;

/// The entry indices of up to two spaces in the slots of `kernel`, each in its half of 2 `n_components`. A
/// null space and unused slots get zero_index.
EntryIndexFunction embed_entry_indices(const std::array<const CellSpace *, 2> &spaces, const Element &kernel,
                                       int n_components) {
  // For each space, pairs of its own slot and the kernel's.
  std::array<std::vector<std::pair<int, int>>, 2> slots;
  for (const int half : {trial_half, test_half})
    for (int c = 0; spaces[half] != nullptr && c < spaces[half]->n_components(); ++c) {
      const Element &element = spaces[half]->get_element();
      const int n_nodes = static_cast<int>(element.get_basis(c).nodes.size());
      for (int node = 0; node < power(n_nodes, element.get_dim()); ++node)
        slots[half].emplace_back(c * element.n_slots_per_component() +
                                     get_cell_slot(node, n_nodes, element.degree + 1),
                                 (half * n_components + c) * kernel.n_slots_per_component() +
                                     get_cell_slot(node, n_nodes, kernel.degree + 1));
    }
  return [spaces, slots](int cell, std::span<int> entry_indices) {
    std::ranges::fill(entry_indices, zero_index);
    for (const int half : {trial_half, test_half})
      if (spaces[half] != nullptr) {
        const std::span<const int> dofs = spaces[half]->get_only_group().dofs.get_dofs(cell);
        for (const auto &[own_slot, kernel_slot] : slots[half])
          entry_indices[kernel_slot] = spaces[half]->get_buffer().get_entry_index(dofs[own_slot]);
      }
  };
}

/// The matrices of the operator for each component, and then those of its transpose.
PackedMatrices pack_both_directions(const Element &test, const Element &trial, const Element &kernel,
                                    int n_components) {
  const auto get_nodes = [](const Element &element, int c) {
    return element.get_basis(std::min(c, element.n_components - 1)).nodes;
  };
  std::vector<std::vector<double>> components;
  Basis basis = kernel.basis;
  for (const bool transposed : {false, true})
    for (int c = 0; c < n_components; ++c) {
      basis.nodes = get_nodes(transposed ? test : trial, c);
      components.push_back(basis.pack_matrices(kernel.degree + 1, get_nodes(transposed ? trial : test, c)));
    }
  return PackedMatrices(components);
}

} // namespace

const CellSpace &get_integration_space(const CellSpace &test, const CellSpace &trial) {
  return test.get_element().degree > trial.get_element().degree ? test : trial;
}

bool are_collocated(const CellSpace &test, const CellSpace &trial) {
  return test.get_options().is_collocated() && trial.get_options().is_collocated() &&
         test.get_element().degree == trial.get_element().degree;
}

RectangularTables::RectangularTables(const CellSpace &test, const CellSpace &trial)
    : group_(&get_integration_space(test, trial).get_only_group()),
      n_components_(std::max(test.n_components(), trial.n_components())),
      n_cell_results_(test.get_options().reproducible || trial.get_options().reproducible
                          ? group_->order.cells.size() * 2 * n_components_ *
                                group_->element.n_slots_per_component()
                          : 0),
      indices_(group_->element, 2 * n_components_, group_->order,
               embed_entry_indices({&trial, &test}, group_->element, n_components_)),
      matrices_(
          pack_both_directions(test.get_element(), trial.get_element(), group_->element, n_components_)),
      test_output_(make_output(test, test_half)), trial_output_(make_output(trial, trial_half)) {}

RectangularTables::Output RectangularTables::make_output(const CellSpace &space, int half) const {
  Output output{{space.get_only_group().dofs, *space.layout(), group_->order, runtime::n_threads()}, {}};
  if (n_cell_results_ > 0) {
    std::array<const CellSpace *, 2> spaces{};
    spaces[half] = &space;
    output.ordered_sum.emplace(
        interleave_entry_indices(group_->order, 2 * n_components_ * group_->element.n_slots_per_component(),
                                 embed_entry_indices(spaces, group_->element, n_components_)),
        space.layout()->n_owned(), space.get_buffer().size());
  }
  return output;
}

template <typename Number>
void RectangularTables::set_arguments(LaunchArguments<Number> &arguments, bool transposed) const {
  arguments.n_components = 2 * n_components_;
  arguments.first_component = (transposed ? test_half : trial_half) * n_components_;
  arguments.n_passes = 1;
  arguments.indices = indices_.get_table();
  matrices_.set_arguments(arguments);
}

template <typename Number>
void RectangularTables::launch(GroupLaunch<Number> &launch, bool transposed, GhostedVectorView<Number> dst,
                               Number *cell_results) const {
  const Output &output = transposed ? trial_output_ : test_output_;
  launch.arguments.dst = output.ordered_sum ? GhostedVectorView<Number>{cell_results} : dst;
  launch.arguments.dst_access = output.ordered_sum ? VectorAccess::cell_wise : VectorAccess::indexed;
  launch.run({0, group_->order.size()}, output.colors);
  if (output.ordered_sum)
    output.ordered_sum->sum(dst, cell_results, true);
}

template void RectangularTables::set_arguments(LaunchArguments<float> &, bool) const;
template void RectangularTables::set_arguments(LaunchArguments<double> &, bool) const;
template void RectangularTables::launch(GroupLaunch<float> &, bool, GhostedVectorView<float>, float *) const;
template void RectangularTables::launch(GroupLaunch<double> &, bool, GhostedVectorView<double>,
                                        double *) const;

} // namespace quadrille::detail
