#include <quadrille/blas/handle.h>

#include "reduction_functors.h"

#include <quadrille/blas/kernels.h>

namespace quadrille::blas {
using namespace detail::vector_kernels;

template <typename T>
void Handle<T>::fill(const Scalar<T> &a, Out x) const {
  transform("fill", workspace_.get_stream(), Assign(), Uniform(a), writes(x));
}

template <typename T>
void Handle<T>::copy(In x, Out y) const {
  // A kernel has a lower latency than a GPU's copy engine. On a CPU, memcpy bypasses the cache for large
  // sizes.
  if constexpr (on_gpu)
    transform("copy", workspace_.get_stream(), Assign(), reads(x), writes(y));
  else if (check_operands("copy", reads(x), writes(y)).size > 0 && x.data() != y.data())
    copy_on_device(y.data(), x.data(), x.size());
}

template <typename T>
void Handle<T>::copy(Span<const OtherPrecision<T>> x, Out y) const {
  transform("copy", workspace_.get_stream(), Assign(), reads(x), writes(y));
}

template <typename T>
void Handle<T>::swap(Out x, Out y) const {
  transform("swap", workspace_.get_stream(), Swap(), updates(x), updates(y));
}

template <typename T>
void Handle<T>::scal(const Scalar<T> &a, Out x) const {
  transform("scal", workspace_.get_stream(), Scale(), Uniform(a), updates(x));
}

template <typename T>
void Handle<T>::axpy(const Scalar<T> &a, In x, Out y) const {
  transform("axpy", workspace_.get_stream(), Axpy(), Uniform(a), reads(x), updates(y));
}

template <typename T>
void Handle<T>::axpby(const Scalar<T> &a, In x, const Scalar<T> &b, Out y) const {
  if (b.is_known_to_equal(0))
    transform("axpby", workspace_.get_stream(), Product(), Uniform(a), reads(x), writes(y));
  else
    transform("axpby", workspace_.get_stream(), Axpby(), Uniform(a), reads(x), Uniform(b), updates(y));
}

template <typename T>
void Handle<T>::multiply(In x, In y, Out z) const {
  transform("multiply", workspace_.get_stream(), Product(), reads(x), reads(y), writes(z));
}

template <typename T>
void Handle<T>::divide(In x, In y, Out z) const {
  transform("divide", workspace_.get_stream(), Quotient(), reads(x), reads(y), writes(z));
}

template <typename T>
void Handle<T>::compute_dot(In x, In y, detail::ResultBuffer<T> buffer) {
  reduce_into("dot", workspace_, buffer, DotTerm<is_complex<T>>(), reads(x), reads(y));
}

template <typename T>
void Handle<T>::compute_dotu(In x, In y, detail::ResultBuffer<T> buffer) {
  reduce_into("dotu", workspace_, buffer, DotTerm<false>(), reads(x), reads(y));
}

template <typename T>
void Handle<T>::compute_asum(In x, detail::ResultBuffer<Real<T>> buffer) {
  const ArrayOperand<Real<T>, Access::read> parts{reads(x).parts, x.size() * n_parts<T>,
                                                  x.get_distributed_layout()};
  reduce_into("asum", workspace_, buffer, MagnitudeTerm(), parts);
}

namespace {
/// Restricts `x` to the first chunk that contains the largest key. A CPU finds a maximum several times faster
/// without its index.
template <std::size_t chunk_size, typename T>
void restrict_to_largest_chunk(ArrayOperand<T, Access::read> &x, Indices &indices) {
  using Key = decltype(get_sort_key(x.load(0)));
  Key best = 0;
  std::size_t best_begin = 0;
  const auto search = [&](std::size_t begin, std::size_t n) {
    Key largest = 0;
    for (std::size_t i = 0; i < n; ++i)
      largest = std::max(largest, get_sort_key(x.load(begin + i)));
    best_begin = largest > best ? begin : best_begin;
    best = std::max(best, largest);
  };
  if (x.size <= chunk_size)
    return;
  const std::size_t remainder = x.size % chunk_size;
  for (std::size_t begin = 0; begin < x.size - remainder; begin += chunk_size)
    search(begin, chunk_size);
  search(x.size - remainder, remainder);
  x = {x.parts + best_begin * n_parts<T>, std::min(chunk_size, x.size - best_begin), x.distributed_layout};
  indices.first += best_begin;
}
} // namespace

template <typename T>
void Handle<T>::compute_iamax(In x, detail::ResultBuffer<GlobalIndex> buffer) {
  Indices indices{x.get_distributed_layout() != nullptr ? x.get_distributed_layout()->get_first_owned() : 0};
  auto entries = reads(x);
  if constexpr (!on_gpu) {
    restrict_to_largest_chunk<1024>(entries, indices);
    restrict_to_largest_chunk<96>(entries, indices);
  }
  if constexpr (std::is_same_v<Real<T>, float>)
    if ((x.get_distributed_layout() != nullptr
             ? x.get_distributed_layout()->size()
             : static_cast<GlobalIndex>(x.size())) <= PackedIamax::max_index)
      return reduce_and_finalize("iamax", workspace_, PackedIamax(), buffer, PackedIamax(), indices, entries);
  reduce_and_finalize("iamax", workspace_, IamaxResult(), buffer, IamaxTerm(), indices, entries);
}

template <typename T>
void Handle<T>::compute_norms(std::span<const In> x, detail::ResultBuffer<Real<T>> buffer) {
  const std::size_t n_vectors = x.size();
  require(n_vectors <= max_vectors, "norms: one pass takes ", max_vectors, " vectors, not ", n_vectors,
          ". Split the call.");
  const auto launch = [&](const char *label, const auto &...vectors) {
    reduce_and_finalize(label, workspace_, NormResults<Real<T>>{static_cast<int>(n_vectors)}, buffer,
                        NormTerms<Real<T>>(), reads(vectors)...);
  };
  if (n_vectors == 1)
    launch("nrm2", x[0]);
  else if (n_vectors == 2)
    launch("norms", x[0], x[1]);
  else
    launch("norms", x[0], x[1], x[2], x[n_vectors - 1]);
}

namespace {
/// The distinct vectors among the arguments of one call.
template <typename T>
struct DistinctVectors {
  Span<const T> vectors[Handle<T>::max_vectors];
  int count = 0;

  int find_or_insert(Span<const T> x) {
    const auto is_same_vector = [&](const auto &candidate) {
      return candidate.data() == x.data() && candidate.size() == x.size() &&
             candidate.get_distributed_layout() == x.get_distributed_layout();
    };
    const int i = static_cast<int>(std::find_if(vectors, vectors + count, is_same_vector) - vectors);
    if (i == count) {
      require(count < Handle<T>::max_vectors, "dots: one pass takes ", Handle<T>::max_vectors,
              " distinct vectors. Split the call, or give blas::reduce() a functor.");
      vectors[count++] = x;
    }
    return i;
  }
};
} // namespace

template <typename T>
void Handle<T>::compute_dots(const Update *update, std::span<const Pair> pairs,
                             detail::ResultBuffer<T> buffer) {
  const std::size_t n_pairs = pairs.size();
  require(n_pairs <= max_pairs, "dots: one pass takes ", max_pairs, " pairs, not ", n_pairs,
          ". Split the call.");
  DistinctVectors<T> distinct;
  if (update != nullptr)
    distinct = {{update->y, update->x}, 2};
  std::array<std::array<int, 2>, max_pairs> vector_indices{};
  for (std::size_t p = 0; p < n_pairs; ++p)
    vector_indices[p] = {distinct.find_or_insert(pairs[p].x), distinct.find_or_insert(pairs[p].y)};
  const auto &x = distinct.vectors;
  if (distinct.count == 1)
    distinct = {{x[0], x[0]}, 2};
  GramResults<T> results;
  for (std::size_t p = 0; p < n_pairs; ++p)
    results.add_product(distinct.count, vector_indices[p][0], vector_indices[p][1]);

  const auto launch = [&](const auto &...other_vectors) {
    if (update != nullptr)
      reduce_and_finalize("axpby_dots", workspace_, results, buffer, AxpbyGramTerms(), Uniform(update->a),
                          Uniform(update->b), updates(update->y), reads(other_vectors)...);
    else
      reduce_and_finalize("dots", workspace_, results, buffer, GramTerms(), reads(x[0]),
                          reads(other_vectors)...);
  };
  if (distinct.count == 2)
    launch(x[1]);
  else if (distinct.count == 3)
    launch(x[1], x[2]);
  else
    launch(x[1], x[2], x[3]);
}

template class Handle<float>;
template class Handle<double>;
#ifndef QUADRILLE_NO_COMPLEX
template class Handle<std::complex<float>>;
template class Handle<std::complex<double>>;
#endif

} // namespace quadrille::blas
