/// @file
/// Applies a user-defined functor to the entries of vectors. For device sources.
#pragma once

#include <quadrille/blas/detail/reduce.h>
#include <quadrille/blas/operands.h>
#include <quadrille/blas/totals.h>
#include <quadrille/blas/workspace.h>

namespace quadrille::blas {

/// Calls a functor for each locally owned entry. Does not wait for the stream.
/// @tparam Functor A const device-callable type with one parameter per operand.
/// @tparam Operands The operand types.
/// @param label The name in profiles and error messages.
/// @param stream The stream of the kernel.
/// @param functor The operation on one entry.
/// @param operands Results of reads(), writes() and updates(), Uniform or Indices; at least one is an array.
/// @throws Error if the arrays differ in size or partition, if an output partly overlaps another operand, or
///   if no operand is an array.
/// @ingroup vectors
template <typename Functor, typename... Operands>
void transform(const char *label, Stream stream, const Functor &functor, const Operands &...operands) {
  detail::vector_kernels::check_functor<Functor, Operands...>();
  detail::vector_kernels::launch_transform(
      label, stream, detail::vector_kernels::check_operands(label, operands...).size, functor, operands...);
}

/// Calls a functor for each entry, combines its results over all entries and ranks, and waits for the total.
/// Collective if the operands are distributed.
/// @tparam Functor A const device-callable type with one parameter per operand.
/// @tparam Operands The operand types.
/// @param label The name in profiles and error messages.
/// @param workspace The memory and the stream of the reduction.
/// @param functor Returns the contribution of one entry, as a type of totals.h.
/// @param operands Results of reads(), writes() and updates(), Uniform or Indices; at least one is an array.
/// @return The total, of the functor's return type.
/// @throws Error if the arrays differ in size or partition, if an output partly overlaps another operand, or
///   if no operand is an array.
/// @ingroup vectors
template <typename Functor, typename... Operands>
auto reduce(const char *label, Workspace &workspace, const Functor &functor, const Operands &...operands) {
  detail::vector_kernels::check_functor<Functor, Operands...>();
  using Total = detail::vector_kernels::ResultOf<Functor, Operands...>;
  Total total;
  const detail::ResultBuffer<detail::vector_kernels::PartOf<Total>> buffer{
      total.part, detail::vector_kernels::n_parts_of<Total>, false};
  detail::vector_kernels::reduce_into(label, workspace, buffer, functor, operands...);
  return total;
}

/// Computes the total of reduce() into device memory. Waits for the stream, and is collective, only if the
/// operands are distributed over several ranks.
/// @tparam Out The type of a result. A complex result takes two parts of the total.
/// @tparam Functor A const device-callable type with one parameter per operand.
/// @tparam Operands The operand types.
/// @param label The name in profiles and error messages.
/// @param workspace The memory and the stream of the reduction.
/// @param results Receives the parts of the total.
/// @param functor Returns the contribution of one entry, as a type of totals.h.
/// @param operands Results of reads(), writes() and updates(), Uniform or Indices; at least one is an array.
/// @throws Error if the arrays differ in size or partition, if an output partly overlaps another operand, if
///   no operand is an array, or if `results` has the wrong size or overlaps an operand.
/// @ingroup vectors
template <typename Out, typename Functor, typename... Operands>
void reduce_on_device(const char *label, Workspace &workspace, Span<Out> results, const Functor &functor,
                      const Operands &...operands) {
  detail::vector_kernels::check_functor<Functor, Operands...>();
  detail::vector_kernels::reduce_into(label, workspace,
                                      detail::ResultBuffer<Out>{results.data(), results.size(), true},
                                      functor, operands...);
}

} // namespace quadrille::blas
