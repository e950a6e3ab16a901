#include <quadrille/matrix_free/dofs/ordered_sum.h>

#include <quadrille/base/detail/counting_sort.h>

#include <quadrille/base/kokkos.h>

namespace quadrille::detail {

OrderedSum::OrderedSum(std::span<const int> entry_indices, int vector_size, int buffer_size)
    : buffer_size_(buffer_size) {
  require(entry_indices.size() <= std::numeric_limits<int>::max(), "an ordered sum of ", entry_indices.size(),
          " terms exceeds the limit of 2^31 on a rank. Use more ranks.");
  const CountingSort by_entry(
      static_cast<int>(entry_indices.size()), std::size_t{0} + vector_size + buffer_size, [&](int i) {
        return entry_indices[i] == zero_index ? -1 : std::int64_t{entry_indices[i]} + buffer_size;
      });
  offsets_ = {"offsets of ordered sums", by_entry.starts};
  term_indices_ = {"terms of ordered sums", by_entry.sorted};
}

template <typename Number>
void OrderedSum::sum(GhostedVectorView<Number> dst, const Number *terms, bool add) const {
  const int *offsets = offsets_.data(), *term_indices = term_indices_.data();
  const int buffer_size = buffer_size_;
  for_each_index(
      "quadrille: ordered sum", offsets_.size() - 1, KOKKOS_LAMBDA(std::int64_t i) {
        Number &entry = dst[static_cast<int>(i - buffer_size)];
        const int end = offsets[i + 1];
        Number sum = add ? entry : 0;
        // Loads are batched, so that their latencies overlap.
        constexpr int batch = on_gpu ? 4 : 1;
        for (int first = offsets[i]; first < end; first += batch) {
          int term_index[batch];
          Number term[batch];
          for (int k = 0; k < batch; ++k)
            term_index[k] = first + k < end ? term_indices[first + k] : -1;
          for (int k = 0; k < batch; ++k)
            term[k] = term_index[k] >= 0 ? terms[term_index[k]] : 0;
          for (const Number t : term)
            sum += t;
        }
        entry = sum;
      });
}

template void OrderedSum::sum(GhostedVectorView<float>, const float *, bool) const;
template void OrderedSum::sum(GhostedVectorView<double>, const double *, bool) const;

} // namespace quadrille::detail
