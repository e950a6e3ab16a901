// The back-end-independent steps of a reduction: checks, MPI reduction and output. For device sources.
#pragma once

#include <quadrille/blas/detail/operand_checks.h>
#include <quadrille/blas/detail/result_buffer.h>
#if QUADRILLE_GPU
#include <quadrille/blas/detail/launch_gpu.h>
#else
#include <quadrille/blas/detail/launch_cpu.h>
#endif

#include <algorithm>
#include <span>

namespace quadrille::detail::vector_kernels {

/// Copies `host` to the device in stream order. `host` may be reused on return.
void upload_on_stream(std::byte *device, std::span<const std::byte> host, Stream stream);

/// Collective. Combines `total` over all ranks, in place, with one MPI reduction.
void reduce_over_ranks(std::span<std::byte> total, MPI_User_function *join, const Communicator &communicator);

template <typename Total>
void join_mpi_totals(void *in, void *in_out, int *count, MPI_Datatype *) {
  for (int i = 0; i < *count; ++i)
    static_cast<Total *>(in_out)[i] =
        Total::join(static_cast<Total *>(in)[i], static_cast<Total *>(in_out)[i]);
}

/// The finalizer whose results are the parts of the total.
template <typename Total>
struct CopyParts {
  static constexpr int max_parts = n_parts_of<Total>;
  static constexpr int n_parts = max_parts;
  QUADRILLE_FUNCTION void operator()(const Total &total, PartOf<Total> *results) const {
    for (int p = 0; p < n_parts; ++p)
      results[p] = total.part[p];
  }
};

/// Whether the MPI reduction sums the finalized results instead of joining the totals. The type of the total
/// may then differ between ranks.
template <typename Finalizer>
inline constexpr bool sums_results_over_ranks = false;

/// Joins the functor's values over all entries and ranks. `finalize(total, parts)` then writes the results,
/// as `finalize.n_parts` real values.
template <typename Finalizer, typename Out, typename Functor, typename... Operands>
void reduce_and_finalize(const char *label, Workspace &workspace, const Finalizer &finalize,
                         ResultBuffer<Out> buffer, const Functor &functor, const Operands &...operands) {
  using Total = ResultOf<Functor, Operands...>;
  const Extent extent = check_operands(label, operands...);
  const std::size_t n_results = finalize.n_parts / n_parts<Out>;
  if (buffer.size != n_results)
    fail(label, ": the result array has ", buffer.size, " entries, expected ", n_results, ".");
  if (buffer.on_device &&
      (AddressRange(buffer.data, buffer.size).overlaps(get_address_range(operands)) || ...))
    fail(label, ": the result overlaps an operand. Use a separate array.");

  auto *results = reinterpret_cast<Real<Out> *>(buffer.data);
  const bool finalizes_on_device = buffer.on_device && extent.distributed_layout == nullptr;
  Total total = launch_reduction(label, workspace, extent.size, finalize,
                                 finalizes_on_device ? results : nullptr, functor, operands...);
  if (finalizes_on_device)
    return;
  const auto join_over_ranks = [&](auto &parts) {
    using Parts = std::decay_t<decltype(parts)>;
    if (extent.distributed_layout != nullptr)
      reduce_over_ranks(std::as_writable_bytes(std::span(&parts, 1)), join_mpi_totals<Parts>,
                        extent.distributed_layout->get_communicator());
  };
  blas::Sums<Real<Out>, Finalizer::max_parts> staged{};
  if constexpr (!sums_results_over_ranks<Finalizer>)
    join_over_ranks(total);
  finalize(total, staged.part);
  if constexpr (sums_results_over_ranks<Finalizer>)
    join_over_ranks(staged);
  if (buffer.on_device)
    upload_on_stream(reinterpret_cast<std::byte *>(results),
                     std::as_bytes(std::span(staged.part)).first(n_results * sizeof(Out)),
                     workspace.get_stream());
  else
    std::copy_n(staged.part, finalize.n_parts, results);
}

template <typename Out, typename Functor, typename... Operands>
void reduce_into(const char *label, Workspace &workspace, ResultBuffer<Out> buffer, const Functor &functor,
                 const Operands &...operands) {
  reduce_and_finalize(label, workspace, CopyParts<ResultOf<Functor, Operands...>>(), buffer, functor,
                      operands...);
}

/// The deduced return type makes the compiler report this assertion before errors in the kernel.
template <typename Functor, typename... Operands>
auto check_functor() {
  static_assert(std::is_invocable_v<const Functor &, typename Operands::Value &...>,
                "the functor must be const and take one argument for each operand");
}

} // namespace quadrille::detail::vector_kernels
