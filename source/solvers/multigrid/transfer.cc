#include "transfer.h"

#include <quadrille/base/detail/counting_sort.h>
#include <quadrille/solvers/multigrid/transfer_kernels.h>

namespace quadrille::detail::multigrid {
namespace {

template <int dim>
TransferKernels find_library_kernels(int degree) {
  constexpr int degree_mask = (QUADRILLE_DIMENSION_MASK >> dim & 1) != 0 ? QUADRILLE_DEGREE_MASK : 0;
  return select_transfer_kernels<dim, degree_mask, true>(degree);
}

/// The library's kernels if it has them, and otherwise those that were compiled with the physics.
TransferKernels find_kernels(int dim, int degree, const BoundPhysics &physics) {
  TransferKernels kernels = dim == 2 ? find_library_kernels<2>(degree) : find_library_kernels<3>(degree);
  const auto is_found = [&] { return kernels.get_launchers<double>().prolongate_add != nullptr; };
  if (!is_found() && physics.find_transfer_kernels != nullptr)
    kernels = physics.find_transfer_kernels(degree);
  require(is_found(), "Multigrid: the transfer of degree ", degree, " in ", dim,
          "D is not compiled in. Add the keyword MULTIGRID to the physics' quadrille_add_physics().");
  return kernels;
}

} // namespace

InterpolationTables::InterpolationTables(std::shared_ptr<const CellSpace> coarse,
                                         std::span<const InterpolationGroup> host_groups,
                                         const BoundPhysics &physics)
    : space(std::move(coarse)) {
  const int dim = space->get_dim();
  std::vector<int> all_coarse_indices;
  for (const InterpolationGroup &group : host_groups) {
    const std::vector<std::uint32_t> &nodes = group.node_of_fine_dof;
    const int batch_size = get_transfer_batch_size(dim, group.degree);
    const std::size_t n_elements = group.coarse_dofs.size() / power(space->get_element().degree + 1, dim);
    const std::uint32_t nodes_per_batch = batch_size * power(group.degree + 1, dim);
    const CountingSort by_batch(
        static_cast<int>(nodes.size()), (n_elements + batch_size - 1) / batch_size, [&](int dof) {
          return nodes[dof] == InterpolationGroup::no_node ? -1
                                                           : static_cast<int>(nodes[dof] / nodes_per_batch);
        });
    std::vector<std::uint16_t> scratch_offsets(by_batch.sorted.size());
    std::ranges::transform(by_batch.sorted, scratch_offsets.begin(),
                           [&](int dof) { return static_cast<std::uint16_t>(nodes[dof] % nodes_per_batch); });
    std::vector<int> coarse_indices(group.coarse_dofs.size());
    std::ranges::transform(group.coarse_dofs, coarse_indices.begin(),
                           [&](int dof) { return space->get_buffer().get_entry_index(dof); });
    groups.push_back({find_kernels(dim, group.degree, physics),
                      static_cast<int>(n_elements),
                      group.matrix,
                      {"transfer, batch starts", by_batch.starts},
                      {"transfer, fine indices", by_batch.sorted},
                      {"transfer, scratch offsets", scratch_offsets},
                      {"transfer, coarse indices", coarse_indices}});
    if (space->get_options().reproducible)
      all_coarse_indices.insert(all_coarse_indices.end(), coarse_indices.begin(), coarse_indices.end());
  }
  n_element_results = all_coarse_indices.size();
  if (space->get_options().reproducible)
    ordered_sum.emplace(all_coarse_indices, space->layout()->n_owned(), space->get_buffer().size());
}

TransferArguments InterpolationTables::Group::get_arguments() const {
  return {
      {batch_starts.data(), fine_indices.data(), scratch_offsets.data(), coarse_indices.data(), n_elements},
      static_cast<std::int64_t>(batch_starts.size()) - 1,
      matrix.data()};
}

template <typename Number>
CellTransfer<Number>::CellTransfer(std::shared_ptr<const InterpolationTables> tables)
    : tables_(std::move(tables)), space_(tables_->space.get()), exchange_(space_->layout()),
      ghost_constraint_values_("transfer, ghost and constraint values", space_->get_buffer().size()) {
  ghost_constraint_values_.set_zero();
  space_->get_buffer().template prepare_precision<Number>();
  if (tables_->ordered_sum)
    element_results_ = DeviceArray<Number>("transfer, element results", tables_->n_element_results);
}

template <typename Number>
void CellTransfer<Number>::prolongate_add(Vector<Number> &fine, const Vector<Number> &coarse) {
  Number *buffer_end = ghost_constraint_values_.data() + ghost_constraint_values_.size();
  const GhostedVectorView<const Number> entries{coarse.data(), buffer_end};
  exchange_.start_update(coarse.data());
  exchange_.finish_update(ghost_constraint_values_.data());
  space_->get_buffer().apply_constraints(entries, buffer_end, Number(0));
  for (const auto &group : tables_->groups)
    group.kernels.template get_launchers<Number>().prolongate_add(group.get_arguments(), entries,
                                                                  fine.data());
}

template <typename Number>
void CellTransfer<Number>::restrict_residual(Vector<Number> &coarse, const Vector<Number> &b,
                                             Vector<Number> &product) {
  const GhostedVectorView<Number> entries{coarse.data(),
                                          ghost_constraint_values_.data() + ghost_constraint_values_.size()};
  coarse = 0;
  zero_on_device(ghost_constraint_values_.data(), ghost_constraint_values_.size() - 1);
  Number *results = element_results_.data();
  for (const auto &group : tables_->groups) {
    group.kernels.template get_launchers<Number>().restrict_residual(group.get_arguments(), b.data(),
                                                                     product.data(), entries, results);
    results += tables_->ordered_sum ? group.coarse_indices.size() : 0;
  }
  if (tables_->ordered_sum)
    tables_->ordered_sum->sum(entries, element_results_.data(), false);
  space_->get_buffer().apply_constraints_transpose(entries);
  exchange_.start_sum(ghost_constraint_values_.data());
  exchange_.finish_sum(coarse.data());
}

template <typename Number>
void SubsetTransfer<Number>::prolongate_add(Vector<Number> &fine, const Vector<Number> &coarse) {
  const int *fine_dofs = fine_dofs_.data();
  const Number *from = coarse.data();
  Number *to = fine.data();
  for_each_index(
      "quadrille: prolongate from subset", fine_dofs_.size(), KOKKOS_LAMBDA(std::int64_t i) {
        if (fine_dofs[i] >= 0)
          to[fine_dofs[i]] += from[i];
      });
}

template <typename Number>
void SubsetTransfer<Number>::restrict_residual(Vector<Number> &coarse, const Vector<Number> &b,
                                               Vector<Number> &product) {
  const int *fine_dofs = fine_dofs_.data();
  const Number *rhs = b.data(), *products = product.data();
  Number *to = coarse.data();
  for_each_index(
      "quadrille: restrict to subset", fine_dofs_.size(), KOKKOS_LAMBDA(std::int64_t i) {
        to[i] = fine_dofs[i] >= 0 ? rhs[fine_dofs[i]] - products[fine_dofs[i]] : 0;
      });
  product = 0;
}

template class SubsetTransfer<float>;
template class SubsetTransfer<double>;
template class CellTransfer<float>;
template class CellTransfer<double>;

} // namespace quadrille::detail::multigrid
