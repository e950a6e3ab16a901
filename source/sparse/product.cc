#include "product.h"

#include "packed.h"
#include "rows.h"
#if QUADRILLE_GPU
#include "cusparse_rows.h"
#include "tiles.h"
#endif

namespace quadrille::detail::sparse {

int get_default_lane_count(const Pattern &pattern) {
  // Measured: a lane should have up to six scalar entries, or twelve values of blocks.
  const int width = pattern.view().get_entry_width(), per_lane = width == 1 ? 6 : 12;
  int lanes = 1;
  while (lanes < warp_size && per_lane * lanes < pattern.get_mean_row_length() * width)
    lanes *= 2;
  return on_gpu ? lanes : 1;
}

template <typename T>
SparseProduct<T>::SparseProduct(const Pattern &pattern, const T *values)
    : pattern_(pattern), values_(values), exchange_(pattern.shape().columns),
      ghosts_("ghost columns' values", pattern.shape().columns->n_ghosts()) {
  use(get_default_variant());
}

template <typename T>
Variant SparseProduct<T>::get_default_variant() const {
  return supports_kernel(Kernel::tiles) ? Variant{Kernel::tiles}
                                        : Variant{Kernel::rows, get_default_lane_count(pattern_)};
}

template <typename T>
bool SparseProduct<T>::supports_kernel(Kernel kernel) const {
  const PatternView &view = pattern_.view();
  if (kernel == Kernel::rows)
    return true;
  if (view.has_edges() || view.get_entry_width() != view.block_size)
    return false;
  if (kernel == Kernel::packed || kernel == Kernel::packed_float)
    return view.get_entry_width() <= max_packed_width &&
           (kernel == Kernel::packed || std::is_same_v<T, double>);
#if QUADRILLE_GPU
  return view.get_entry_width() == 1 || (QUADRILLE_CUSPARSE_HAS_BLOCKS && kernel == Kernel::cusparse);
#else
  return false;
#endif
}

template <typename T>
void SparseProduct<T>::use(Variant variant) {
  std::unique_ptr<ProductKernel<T>> product_kernel;
  if (variant.kernel == Kernel::packed)
    product_kernel = std::make_unique<PackedRows<T, T>>(pattern_, values_, variant.lanes);
  if constexpr (std::is_same_v<T, double>)
    if (variant.kernel == Kernel::packed_float)
      product_kernel = std::make_unique<PackedRows<T, float>>(pattern_, values_, variant.lanes);
#if QUADRILLE_GPU
  if (variant.kernel == Kernel::tiles)
    product_kernel = std::make_unique<TiledRows<T>>(pattern_, values_);
  if (variant.kernel >= Kernel::cusparse && pattern_.view().n_owned_entries > 0)
    product_kernel = std::make_unique<CusparseRows<T>>(pattern_, values_, variant.kernel);
#endif
  product_kernel_ = std::move(product_kernel);
  variant_ = variant;
  refresh();
}

template <typename T>
void SparseProduct<T>::refresh() {
  if (product_kernel_)
    product_kernel_->refresh();
}

template <typename T>
std::size_t SparseProduct<T>::device_bytes() const {
  return exchange_.device_bytes() + ghosts_.get_bytes() +
         (product_kernel_ ? product_kernel_->device_bytes() : 0);
}

template <typename T>
void SparseProduct<T>::apply(T alpha, const T *x, T beta, T *y, Multiply options) {
  const PatternView &view = pattern_.view();
  const bool transpose = has_option(options, Multiply::transpose),
             exclude = has_option(options, Multiply::exclude_diagonal);
  const bool updates_ghosts = !transpose && !has_option(options, Multiply::ghosts_are_current);
  const T *diagonal = view.format == Format::csr || exclude ? nullptr : values_ + view.get_diagonal_offset();
  const int n_owned_columns = view.n_owned_columns * view.block_size;
  const int lanes = variant_.kernel == Kernel::rows ? variant_.lanes : get_default_lane_count(pattern_);

  RowArguments<KernelNumber<T>> owned;
  owned.offsets = view.offsets;
  owned.columns = view.columns;
  owned.head_length = pattern_.get_head_length();
  owned.block_size = view.block_size;
  owned.width = view.get_entry_width();
  owned.x = cast_for_kernel(x);
  owned.y = cast_for_kernel(y);
  owned.alpha = alpha;
  owned.beta = beta;
  (transpose ? owned.scattered : owned.gathered) = cast_for_kernel(values_);

  auto ghost = owned;
  ghost.segments = pattern_.get_ghost_segments().data();
  ghost.first_column = n_owned_columns;
  const auto multiply_ghosts = [&] { multiply_rows(ghost, pattern_.get_ghost_segments().size(), lanes); };
  if (transpose) {
    ghosts_.set_zero();
    ghost.y = cast_for_kernel(ghosts_.data());
    multiply_ghosts();
    exchange_.start_sum(ghosts_.data());
  } else if (updates_ghosts) {
    exchange_.start_update(x);
  }

  owned.skip_diagonal = exclude && view.format == Format::csr;
  if (view.has_edges())
    (transpose ? owned.gathered : owned.scattered) =
        cast_for_kernel(values_ + (view.format == Format::edge ? view.get_mirror_offset() : 0));
  auto tails = owned;
  tails.segments = pattern_.get_tails().data();
  bool has_tails = true;
  if (transpose || view.has_edges()) {
    multiply_diagonal(alpha, diagonal, view.block_size, transpose, x, beta, y, n_owned_columns);
    multiply_rows(owned, view.n_owned_entries > 0 ? view.n_rows : 0, lanes);
  } else if (product_kernel_ && !owned.skip_diagonal) {
    product_kernel_->apply(alpha, diagonal, x, beta, y);
    has_tails = variant_.kernel < Kernel::cusparse;
  } else {
    owned.diagonal = cast_for_kernel(diagonal);
    multiply_rows(owned, view.n_rows, lanes);
  }
  if (has_tails)
    multiply_rows(tails, pattern_.get_tails().size(), on_gpu ? warp_size : 1);

  if (transpose)
    return exchange_.finish_sum(y);
  if (updates_ghosts)
    exchange_.finish_update(ghosts_.data());
  ghost.x = cast_for_kernel(updates_ghosts ? ghosts_.data() : x + n_owned_columns);
  multiply_ghosts();
}

#define QUADRILLE_INSTANTIATE(T) template class SparseProduct<T>;
QUADRILLE_FOR_EACH_NUMBER(QUADRILLE_INSTANTIATE)
#undef QUADRILLE_INSTANTIATE

} // namespace quadrille::detail::sparse
