// Loads and stores of the operands of transform() and reduce(). For device sources.
//
// An operand has a type Value; start(), which each thread calls once and which returns the operand to use;
// load(i); and store(i, value).
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/blas/span.h>

namespace quadrille::detail::vector_kernels {

using blas::is_complex;
using blas::n_parts;
using blas::Real;
using blas::Span;

/// The type of a T in kernels, where std::complex has no arithmetic.
template <typename T>
using KernelNumber = std::conditional_t<is_complex<T>, Kokkos::complex<Real<T>>, Real<T>>;

enum class Access { read, write, update };

/// The entries of an array. Real and imaginary parts are accessed separately, because Kokkos::complex may
/// require a stricter alignment than the array has.
template <typename T, Access access>
struct ArrayOperand {
  using Value = KernelNumber<T>;
  using Part = std::conditional_t<access == Access::read, const Real<T>, Real<T>>;

  Part *parts;
  std::size_t size;
  const Layout *distributed_layout;

  QUADRILLE_FUNCTION ArrayOperand start() const { return *this; }
  QUADRILLE_FUNCTION Value load(std::int64_t i) const {
    if constexpr (access == Access::write)
      return Value();
    else if constexpr (is_complex<T>)
      return Value(parts[2 * i], parts[2 * i + 1]);
    else
      return parts[i];
  }
  QUADRILLE_FUNCTION void store([[maybe_unused]] std::int64_t i, [[maybe_unused]] const Value &value) const {
    if constexpr (access != Access::read && is_complex<T>) {
      parts[2 * i] = value.real();
      parts[2 * i + 1] = value.imag();
    } else if constexpr (access != Access::read) {
      parts[i] = value;
    }
  }
};

template <Access access, typename T>
auto make_array_operand(Span<T> x) {
  static_assert(access == Access::read || !std::is_const_v<T>, "a const vector cannot be written");
  using Result = ArrayOperand<std::remove_const_t<T>, access>;
  return Result{reinterpret_cast<typename Result::Part *>(x.data()), x.size(), x.get_distributed_layout()};
}

/// Loads entry `i` on construction and stores it on destruction.
template <typename Operand>
struct LoadedEntry {
  const Operand &operand;
  std::int64_t i;
  typename Operand::Value value;
  QUADRILLE_FUNCTION LoadedEntry(const Operand &operand, std::int64_t i)
      : operand(operand), i(i), value(operand.load(i)) {}
  QUADRILLE_FUNCTION ~LoadedEntry() { operand.store(i, value); }
};

/// Calls the functor on copies of the operands' entries, so that an output may be the same array as an input.
template <typename Functor, typename... Operands>
QUADRILLE_FUNCTION auto call_functor(const Functor &functor, LoadedEntry<Operands> &&...loaded) {
  return functor(loaded.value...);
}

template <typename Functor, typename... Operands>
using ResultOf = std::invoke_result_t<const Functor &, typename Operands::Value &...>;

/// The element type of the array `part` of a total, and its length.
template <typename Total>
using PartOf = std::remove_extent_t<decltype(Total::part)>;
template <typename Total>
inline constexpr int n_parts_of = std::extent_v<decltype(Total::part)>;

} // namespace quadrille::detail::vector_kernels
