#include <quadrille/sparse/detail/measure.h>

#include <quadrille/base/runtime.h>
#include <quadrille/blas/detail/hash_index.h>

#include <algorithm>
#include <chrono>

namespace quadrille::detail {

std::vector<double> make_probe_values(const Layout &layout, unsigned seed) {
  std::vector<double> values(layout.n_owned());
  GlobalIndex index = layout.get_first_owned();
  for (double &value : values) {
    const std::uint64_t bits = hash_index(index++, seed);
    value = (bits >> 63 != 0 ? -1 : 1) * (0.5 + static_cast<double>((bits >> 40) & 0x7FFFFF) * 0x1p-24);
  }
  return values;
}

double measure_seconds_per_call(const Communicator &communicator, const std::function<void()> &call) {
  const auto time_batch = [&](std::int64_t call_count) {
    runtime::synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < call_count; ++i)
      call();
    runtime::synchronize();
    return communicator.max(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
  };
  // A first call may load its kernel.
  call();
  constexpr std::int64_t batch_nanoseconds = 5'000'000;
  const std::int64_t calls = std::clamp<std::int64_t>(batch_nanoseconds / (time_batch(1) + 1), 1, 50);
  const std::int64_t best = std::min({time_batch(calls), time_batch(calls), time_batch(calls)});
  return 1e-9 * static_cast<double>(best) / static_cast<double>(calls);
}

} // namespace quadrille::detail
