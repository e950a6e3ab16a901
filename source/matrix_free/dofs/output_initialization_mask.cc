#include <quadrille/matrix_free/dofs/output_initialization_mask.h>

#include <quadrille/base/kokkos.h>

namespace quadrille::detail {
namespace {
constexpr int words_per_thread = 8;
} // namespace

OutputInitializationMask::OutputInitializationMask(const Discretization &input,
                                                   const ConstraintTable &constraints)
    : size_(input.layout->n_owned()) {
  if (!on_gpu)
    return;
  std::vector<std::uint64_t> words((size_ / 32 / words_per_thread + 1) * words_per_thread);
  std::fill_n(words.begin(), size_ / 32, 0xffffffff);
  words[size_ / 32] = (std::uint64_t{1} << size_ % 32) - 1;

  for (const GroupDescription &group : input.groups) {
    const int nodes_1d = group.element.degree + 1, n_nodes = group.element.n_slots_per_component();
    std::vector<int> interior;
    const auto is_inside = [&](int t) { return t > 0 && t < nodes_1d - 1; };
    for (int n = 0; n < n_nodes && stores_interior(nodes_1d); ++n)
      if (is_inside(n % nodes_1d) && is_inside(n / nodes_1d % nodes_1d) &&
          is_inside(n / (n_nodes / nodes_1d)))
        interior.push_back(n);
    for (std::size_t first = 0; first < group.dofs.indices.size(); first += n_nodes)
      for (const int n : interior)
        if (const int dof = group.dofs.indices[first + n]; dof != no_dof && dof < size_)
          words[dof / 32] &= ~(std::uint64_t{1} << dof % 32);
  }
  // A memory sector that is written in part is read first, so each group of four entries is written whole or
  // not at all.
  for (std::uint64_t &word : words)
    for (int shift = 0; shift < 32 && &word < &words[size_ / 32]; shift += 4)
      word |= (word >> shift & 0xf) != 0 ? std::uint64_t{0xf} << shift : 0;
  for (const int i : constraints.get_owned_dofs())
    words[i / 32] |= std::uint64_t{0x100000001} << i % 32;
  words_ = {"output initialization mask", words};
}

template <typename Number>
void OutputInitializationMask::initialize(Number *dst, const Number *src,
                                          const GhostConstraintBuffer &buffer) const {
  if (!on_gpu) {
    zero_on_device(dst, size_);
    if (src != nullptr)
      buffer.add_constrained(dst, src);
    return;
  }
  const std::uint64_t *words = words_.data();
  for_each_index(
      "quadrille: initialize output", static_cast<std::int64_t>(words_.size()) * 32 / words_per_thread,
      KOKKOS_LAMBDA(std::int64_t thread) {
        const std::int64_t first = thread / 32 * words_per_thread, lane = thread % 32;
        std::uint64_t bits[words_per_thread];
        Number values[words_per_thread];
        for (int k = 0; k < words_per_thread; ++k)
          bits[k] = words[first + k] >> lane;
        for (int k = 0; k < words_per_thread; ++k)
          values[k] = (bits[k] >> 32 & 1) != 0 && src != nullptr ? src[(first + k) * 32 + lane] : 0;
        for (int k = 0; k < words_per_thread; ++k)
          if ((bits[k] & 1) != 0)
            dst[(first + k) * 32 + lane] = values[k];
      });
}

template void OutputInitializationMask::initialize(float *, const float *,
                                                   const GhostConstraintBuffer &) const;
template void OutputInitializationMask::initialize(double *, const double *,
                                                   const GhostConstraintBuffer &) const;

} // namespace quadrille::detail
