// Takes a function from the cells to their faces, and results back. Orientation, hanging faces and other
// ranks are settled here, so that face kernels know nothing of them.
#pragma once

#include <quadrille/base/ghost_exchange.h>
#include <quadrille/matrix_free/element/face_tables.h>
#include <quadrille/matrix_free/space/face_set.h>

namespace quadrille {

/// Owns a buffer of traces, and allocates nothing as it runs.
template <typename Number>
class Traces {
public:
  /// Collective, as are the next two. Null `kernels` stand for those of the library.
  Traces(const FaceSet &faces, bool gradients, TraceKernels<Number> kernels);

  /// Work between these two overlaps with the messages.
  void start_extracting(GhostedVectorView<const Number> src);
  void finish_extracting();

  /// Sets the children from their parents; and the transpose.
  void split();
  void join();

  /// The transpose of the way from this rank's cells to their slots, on these numbers. Without `add` it
  /// overwrites the entries of a discontinuous space. A positive `squares` chooses other weights of
  /// TraceTables.
  void lift(GhostedVectorView<Number> dst, const Number *numbers, bool add, int squares = 0);

  bool has_kernels() const { return kernels_.extract != nullptr; }
  DeviceArray<Number> &numbers() { return numbers_; }
  int n_parts() const { return n_parts_; }
  /// The nodes of a face, and the numbers in a slot.
  int layer() const { return layer_; }
  int length() const { return length_; }

private:
  const FaceSet *faces_;
  TraceKernels<Number> kernels_;
  int n_parts_, layer_, length_;
  /// Whether each entry of a trace on the boundary is just an unknown, which has one of these indices.
  bool direct_ = false;
  DeviceArray<int> indices_;
  DeviceArray<Number> numbers_, ghosts_, cell_results_;
  std::optional<GhostExchange<Number>> exchange_;
  std::optional<OrderedSum> ordered_sum_;
};

} // namespace quadrille
