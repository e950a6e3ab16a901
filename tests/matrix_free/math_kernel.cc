#include "math_expressions.h"

#include <quadrille/base/runtime.h>
#include <quadrille/matrix_free/kernel/pack.h>

using namespace quadrille;

namespace {

template <typename Number>
struct EvaluateSamples {
  Expression expression;
  Sample<Number> *samples;
  int count;

  QUADRILLE_FUNCTION void operator()(std::int64_t pack) const {
    const int first = pack * detail::n_lanes<Number>;
    const auto load = [&](Dual<Number> Sample<Number>::*argument) {
      const auto get_lane = [&](int l) { return samples[(first + l) % count].*argument; };
      return Dual<detail::Pack<Number>>(
          detail::make_pack<Number>([&](int l) { return get_lane(l).value; }),
          detail::make_pack<Number>([&](int l) { return get_lane(l).derivative; }));
    };
    const auto result = evaluate_expression(expression, load(&Sample<Number>::x), load(&Sample<Number>::y));
    Number values[detail::n_lanes<Number>], derivatives[detail::n_lanes<Number>];
    detail::write_pack(values, result.value);
    detail::write_pack(derivatives, result.derivative);
    for (int l = 0; l < detail::n_lanes<Number> && first + l < count; ++l)
      samples[first + l].result = {values[l], derivatives[l]};
  }
};

} // namespace

template <typename Number>
void evaluate_in_kernel(Expression expression, std::vector<Sample<Number>> &samples) {
  runtime::initialize();
  const int count = samples.size();
  const Kokkos::View<Sample<Number> *, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> host(samples.data(),
                                                                                        count);
  const auto device = Kokkos::create_mirror_view_and_copy(ExecutionSpace::memory_space(), host);
  for_each_index("math", (count + detail::n_lanes<Number> - 1) / detail::n_lanes<Number>,
                 EvaluateSamples<Number>{expression, device.data(), count});
  Kokkos::fence();
  Kokkos::deep_copy(host, device);
}

template void evaluate_in_kernel(Expression, std::vector<Sample<float>> &);
template void evaluate_in_kernel(Expression, std::vector<Sample<double>> &);
