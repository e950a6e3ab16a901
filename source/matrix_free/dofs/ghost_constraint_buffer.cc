#include <quadrille/matrix_free/dofs/ghost_constraint_buffer.h>

#include <quadrille/base/kokkos.h>

#include <bit>

namespace quadrille::detail {
namespace {

/// The sum of a row's terms k = first, first + step, and so on.
template <typename Number, typename In>
QUADRILLE_FUNCTION Number sum_row(const CompressedRow &row, int first, int step, const int *indices,
                                  const Number *weights, const In &in) {
  const int *index = indices + row.index_offset;
  const Number *weight = weights + row.weight_offset;
  Number sum = 0;
  // Loads are batched, so that their latencies overlap.
  constexpr int batch = on_gpu ? 8 : 1;
  for (; first < row.length; first += batch * step) {
    int entries[batch];
    Number factor[batch];
    Number value[batch];
    const auto is_inside = [&](int k) { return first + k * step < row.length; };
    for (int k = 0; k < batch; ++k) {
      entries[k] = is_inside(k) ? index[first + k * step] : 0;
      factor[k] = is_inside(k) ? weight[(first + k * step) * row.stride] : 0;
    }
    for (int k = 0; k < batch; ++k)
      value[k] = is_inside(k) ? in[entries[k]] : 0;
    for (int k = 0; k < batch; ++k)
      sum += factor[k] * value[k];
  }
  return sum;
}

/// Gives the first of `n` neighboring threads the sum of their values. Whole warps must call it.
template <typename Number>
QUADRILLE_FUNCTION Number sum_over_threads(Number value, [[maybe_unused]] int n) {
#ifdef __CUDA_ARCH__
  for (int distance = n / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
#endif
  return value;
}

/// The power of two of threads for each sum that gives a thread about `products_per_thread` products.
int choose_thread_count(std::size_t n_products, std::size_t n_sums, int products_per_thread) {
  int threads = 1;
  while (on_gpu && threads < 32 && n_products > n_sums * threads * products_per_thread)
    threads *= 2;
  return threads;
}

} // namespace

template <typename Number>
void GhostConstraintBuffer::apply_constraints(GhostedVectorView<const Number> src, Number *buffer_end,
                                              Number inhomogeneity_factor) const {
  const CompressedRow *rows = rows_.data();
  const int *indices = indices_.data();
  const Number *weights = weights_.data<Number>(), *constants = constants_.data<Number>();
  Number *results = buffer_end - n_rows() - 1;
  for_each_index(
      "quadrille: apply constraints", n_rows(), KOKKOS_LAMBDA(std::int64_t r) {
        results[r] = sum_row(rows[r], 0, 1, indices, weights, src) +
                     (inhomogeneity_factor != 0 ? inhomogeneity_factor * constants[r] : 0);
      });
}

template <typename Number>
void GhostConstraintBuffer::apply_constraints_transpose(GhostedVectorView<Number> entries) const {
  const CompressedRow *columns = columns_.data();
  const int *indices = indices_.data(), *masters = masters_.data(), *offsets = master_offsets_.data();
  const Number *weights = weights_.data<Number>();
  // With `reproducible`, a master has one sum of up to hundreds of products, which several threads
  // share.
  const int threads = choose_thread_count(n_weights_, masters_.size(), 32),
            shift = std::countr_zero<unsigned>(threads);
  const auto n_masters = static_cast<std::int64_t>(masters_.size());
  for_each_index(
      "quadrille: apply transposed constraints", (n_masters * threads + 31) / 32 * 32,
      KOKKOS_LAMBDA(std::int64_t thread) {
        const std::int64_t m = thread >> shift;
        const int part = static_cast<int>(thread) & (threads - 1);
        Number sum = 0;
        if (m < n_masters)
          for (int t = offsets[m]; t < offsets[m + 1]; ++t)
            sum += sum_row(columns[t], part, threads, indices, weights, entries.buffer_end);
        sum = sum_over_threads(sum, threads);
        if (m < n_masters && part == 0)
          atomic_add(&entries[masters[m]], sum);
      });
}

template <typename Number>
void GhostConstraintBuffer::add_constrained(Number *dst, const Number *src) const {
  const int *dofs = constrained_dofs_.data();
  for_each_index(
      "quadrille: identity rows", constrained_dofs_.size(),
      KOKKOS_LAMBDA(std::int64_t i) { dst[dofs[i]] += src[dofs[i]]; });
}

template <typename Number>
void GhostConstraintBuffer::set_constrained(Number *dst, Number value) const {
  const int *dofs = constrained_dofs_.data();
  for_each_index(
      "quadrille: set constrained entries", constrained_dofs_.size(),
      KOKKOS_LAMBDA(std::int64_t i) { dst[dofs[i]] = value; });
}

template <typename Number>
void GhostConstraintBuffer::copy_constrained(Number *dst, const Number *buffer_end) const {
  const int *dofs = constrained_dofs_.data(), *entries = constrained_entries_.data();
  for_each_index(
      "quadrille: distribute constraints", constrained_dofs_.size(),
      KOKKOS_LAMBDA(std::int64_t i) { dst[dofs[i]] = buffer_end[entries[i]]; });
}

template void GhostConstraintBuffer::apply_constraints(GhostedVectorView<const float>, float *, float) const;
template void GhostConstraintBuffer::apply_constraints(GhostedVectorView<const double>, double *,
                                                       double) const;
template void GhostConstraintBuffer::apply_constraints_transpose(GhostedVectorView<float>) const;
template void GhostConstraintBuffer::apply_constraints_transpose(GhostedVectorView<double>) const;
template void GhostConstraintBuffer::add_constrained(float *, const float *) const;
template void GhostConstraintBuffer::add_constrained(double *, const double *) const;
template void GhostConstraintBuffer::set_constrained(float *, float) const;
template void GhostConstraintBuffer::set_constrained(double *, double) const;
template void GhostConstraintBuffer::copy_constrained(float *, const float *) const;
template void GhostConstraintBuffer::copy_constrained(double *, const double *) const;

} // namespace quadrille::detail
