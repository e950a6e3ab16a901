/// @file
/// The stream on which device work is ordered.
#pragma once

struct CUstream_st;

namespace quadrille::blas {

/// A `cudaStream_t`. Null is the stream of Kokkos' default execution space, which the rest of Quadrille uses.
/// A CPU build executes all work synchronously.
/// @ingroup vectors
using Stream = CUstream_st *;

/// Waits for the work on a stream.
/// @param stream The stream.
/// @throws Error if a kernel or a copy on the stream failed.
/// @ingroup vectors
void synchronize(Stream stream);

} // namespace quadrille::blas

namespace quadrille::detail {
/// Starts the runtime, and returns `stream` or, for null, the stream of the default execution space.
blas::Stream resolve_stream(blas::Stream stream);
} // namespace quadrille::detail
