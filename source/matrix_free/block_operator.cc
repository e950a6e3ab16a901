#include <quadrille/matrix_free/block_operator.h>

#include <quadrille/base/kokkos.h>

#include <numeric>

namespace quadrille {

using namespace detail;

namespace {

template <typename Number>
void gather_block(Vector<Number> &block, const Vector<Number> &whole, const DeviceArray<int> &dofs,
                  bool add = false) {
  Number *to = block.data();
  const Number *from = whole.data();
  const int *indices = dofs.data();
  for_each_index(
      "quadrille: gather a block", dofs.size(),
      KOKKOS_LAMBDA(std::int64_t i) { to[i] = add ? to[i] + from[indices[i]] : from[indices[i]]; });
}

template <typename Number>
void scatter_block(Vector<Number> &whole, const Vector<Number> &block, const DeviceArray<int> &dofs) {
  Number *to = whole.data();
  const Number *from = block.data();
  const int *indices = dofs.data();
  for_each_index(
      "quadrille: scatter a block", dofs.size(), KOKKOS_LAMBDA(std::int64_t i) { to[indices[i]] = from[i]; });
}

} // namespace

template <typename Number>
BlockOperator<Number>::BlockOperator(const Operator<Number> &A, const std::vector<int> &sizes)
    : operator_(A.copy()) {
  const CellSpace &space = *A.get_space();
  require(std::ranges::all_of(sizes, [](int size) { return size > 0; }) &&
              std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}) == space.n_components(),
          "BlockOperator: the blocks' sizes must be positive and sum to the space's ", space.n_components(),
          " components.");
  std::vector<int> component_blocks;
  for (std::size_t b = 0; b < sizes.size(); ++b)
    component_blocks.insert(component_blocks.end(), sizes[b], static_cast<int>(b));
  const Communicator &communicator = space.get_communicator();
  communicator.collectively([&] {
    std::vector<std::vector<int>> dofs(sizes.size());
    for (int i = 0; i < space.layout()->n_owned(); ++i)
      dofs[component_blocks[space.get_component(i)]].push_back(i);
    for (const std::vector<int> &block_dofs : dofs)
      block_dofs_.emplace_back("DoFs of a block", block_dofs);
    A.initialize_dof_vector(input_);
    A.initialize_dof_vector(output_);
  });
  for (const DeviceArray<int> &dofs : block_dofs_)
    layouts_.push_back(std::make_shared<const Layout>(communicator, dofs.size()));
}

template <typename Number>
typename BlockOperator<Number>::Block BlockOperator<Number>::block(int row, int column) const {
  require(std::min(row, column) >= 0 && std::max(row, column) < n_blocks(), "block (", row, ", ", column,
          ") is not among the ", n_blocks(), " x ", n_blocks(), " of this operator.");
  return {*this, row, column};
}

template <typename Number>
void BlockOperator<Number>::initialize_dof_vector(BlockVector<Number> &v) const {
  v.reinit(n_blocks());
  for (int b = 0; b < n_blocks(); ++b)
    v.block(b).reinit(layouts_[b]);
}

template <typename Number>
void BlockOperator<Number>::require_layout(const Vector<Number> &v, int block) const {
  require(v.layout()->has_same_partition(*layouts_[block]), "a vector of ", v.size(),
          " entries does not have the partition of block ", block, ", which has ", layouts_[block]->size(),
          ". Create it with initialize_dof_vector().");
}

template <typename Number>
void BlockOperator<Number>::require_layout(const BlockVector<Number> &v) const {
  require(static_cast<int>(v.n_blocks()) == n_blocks(), "a vector has ", v.n_blocks(),
          " blocks, and the operator ", n_blocks(), ". Create it with initialize_dof_vector().");
  for (int b = 0; b < n_blocks(); ++b)
    require_layout(v.block(b), b);
}

template <typename Number>
void BlockOperator<Number>::split(BlockVector<Number> &blocks, const Vector<Number> &whole) const {
  operator_.get_space()->require_layout("split", "the vector", *whole.layout());
  require_layout(blocks);
  for (int b = 0; b < n_blocks(); ++b)
    gather_block(blocks.block(b), whole, block_dofs_[b]);
}

template <typename Number>
void BlockOperator<Number>::join(Vector<Number> &whole, const BlockVector<Number> &blocks) const {
  operator_.get_space()->require_layout("join", "the vector", *whole.layout());
  require_layout(blocks);
  for (int b = 0; b < n_blocks(); ++b)
    scatter_block(whole, blocks.block(b), block_dofs_[b]);
}

template <typename Number>
void BlockOperator<Number>::multiply(bool transposed) const {
  if (transposed)
    operator_.Tvmult(output_, input_);
  else
    operator_.vmult(output_, input_);
}

template <typename Number>
void BlockOperator<Number>::apply(BlockVector<Number> &dst, const BlockVector<Number> &src,
                                  bool transposed) const {
  join(input_, src);
  multiply(transposed);
  split(dst, output_);
}

template <typename Number>
void BlockOperator<Number>::Block::apply(Vector<Number> &dst, const Vector<Number> &src, bool transposed,
                                         bool add) const {
  const int from = transposed ? row_ : column_, to = transposed ? column_ : row_;
  parent_->require_layout(src, from);
  parent_->require_layout(dst, to);
  parent_->input_ = 0;
  scatter_block(parent_->input_, src, parent_->block_dofs_[from]);
  parent_->multiply(transposed);
  gather_block(dst, parent_->output_, parent_->block_dofs_[to], add);
}

template class BlockOperator<float>;
template class BlockOperator<double>;

} // namespace quadrille
