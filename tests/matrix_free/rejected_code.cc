// rejected_code.cmake defines STATEMENT as code that must not compile. PACK selects SIMD packs, as in a cell
// functor or a CPU kernel; without it there are only tracers, as in a GPU build.
#include "rejected_code.h"

#ifndef STATEMENT
#define STATEMENT k = quadrille::select((x > 0.3) & !(u > 1), quadrille::exp(u), k)
#endif

struct Physics {
  template <typename T>
  auto operator()(quadrille::Value<T> u, [[maybe_unused]] T x) const {
    T k = 1;
    STATEMENT;
    return quadrille::times_value(k * u);
  }
};

#ifdef PACK
template <typename... T>
void call_physics() {
  (Physics{}(quadrille::Value<T>{}, T{}), ...);
}
template void call_physics<quadrille::detail::SimdPack<double>, quadrille::detail::SimdPack<float>,
                           quadrille::Dual<quadrille::detail::SimdPack<double>>>();
#else
template quadrille::detail::ProbeResult quadrille::detail::probe_physics<Physics, 3, 1>(const Physics &);
#endif
