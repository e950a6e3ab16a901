#include "roofline.h"

#include <quadrille/blas/vector.h>
#include <quadrille/matrix_free/kernel/pack.h>

#include <unistd.h>

#include <memory>

namespace quadrille::bench {
namespace {

constexpr int lanes = detail::n_lanes<double>;

struct MultiplyAdd {
  double *results, factor;
  static constexpr int chain_count = 12, step_count = 1024;

  QUADRILLE_FUNCTION void operator()(std::int64_t i) const {
    detail::Pack<double> x[chain_count], sum(0.);
    detail::unroll_loop<chain_count>(
        [&](int c) QUADRILLE_INLINE { x[c] = detail::read_pack(results + i * lanes) + double(c); });
    for (int step = 0; step < step_count; ++step)
      detail::unroll_loop<chain_count>([&](int c) QUADRILLE_INLINE { x[c] = x[c] * factor + factor; });
    detail::unroll_loop<chain_count>([&](int c) QUADRILLE_INLINE { sum += x[c]; });
    *reinterpret_cast<detail::Pack<double> *>(results + i * lanes) = sum;
  }
};

std::shared_ptr<DeviceArray<double>> make_zero_array(std::int64_t size) {
  auto array = std::make_shared<DeviceArray<double>>("roofline", size);
  array->set_zero();
  return array;
}

} // namespace

// Two reads per write, because an operator also reads more than it writes.
Workload make_memory_workload() {
  constexpr std::size_t length = on_gpu ? 1 << 26 : 1 << 24;
  const auto x = std::make_shared<Vector<double>>(length), y = std::make_shared<Vector<double>>(length);
  return {[x, y] { *x += *y; }, 24. * length};
}

Workload make_arithmetic_workload() {
  constexpr std::int64_t n = on_gpu ? 1 << 21 : 1 << 8;
  return {[array = make_zero_array(n * lanes)] {
            for_each_index("quadrille: peak flop rate", n, MultiplyAdd{array->data(), 0.5});
          },
          2. * n * lanes * MultiplyAdd::chain_count * MultiplyAdd::step_count};
}

double get_device_memory_size() {
#if QUADRILLE_GPU
  return static_cast<double>(ExecutionSpace().cuda_device_prop().totalGlobalMem);
#else
  return static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
#endif
}

} // namespace quadrille::bench
