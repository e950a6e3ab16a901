// Runs cell kernels between two vectors: ghost update, constraints, cells, transposed constraints, ghost sum.
#pragma once

#include <quadrille/base/ghost_exchange.h>
#include <quadrille/matrix_free/space/cell_space.h>

namespace quadrille::detail {

template <typename Number>
using CellKernel = std::function<void(const LaunchArguments<Number> &)>;

/// The kernel of one cell group, with its arguments for all cells.
template <typename Number>
struct GroupLaunch {
  LaunchArguments<Number> arguments;
  const CellKernel<Number> &kernel;

  /// Runs the kernel on a union of the ranges of the group's CellOrder. If threads could add to the same
  /// entry, the colors run one after the other.
  void run(CellRange range, const CellColors &colors);
};

/// Owns the buffers, so it allocates nothing as it runs. It serves one call at a time, and each is
/// collective.
template <typename Number>
class Pipeline {
public:
  /// Without `scatters` it cannot run(), and may need much less memory.
  explicit Pipeline(const CellSpace &space, bool scatters = true);

  struct Options {
    Number *dst = nullptr;
    bool add = false;
    bool is_zeroed = false; ///< Whether `dst` is zero already.
    bool reads = false;     ///< Whether the kernel has an input.
    const Number *src = nullptr;
    bool identity = false; ///< Whether constrained entries of `dst` get those of `src`.
    Number inhomogeneity_factor = 0;
    /// If set, replaces GhostConstraintBuffer::apply_constraints_transpose().
    std::function<void(GhostedVectorView<Number>)> apply_constraints_transpose;
    /// If set, runs after the cells, and adds to their output.
    std::function<void(GhostedVectorView<const Number>, GhostedVectorView<Number>)> apply_faces;
  };

  /// Takes a launch for each group. Constrained entries of the input do not reach the cells.
  void run(const Options &options, std::span<GroupLaunch<Number>> launches);
  /// For a space with one group.
  void run(const Options &options, GroupLaunch<Number> launch) { run(options, std::span(&launch, 1)); }

  /// Updates the ghosts and applies the constraints. The result is valid until the next call.
  GhostedVectorView<const Number> read(const Number *src, Number inhomogeneity_factor = 1);

  /// Adds to `dst` what `scatter` adds to its entries, those of ghost and constrained DoFs included.
  void add(Number *dst, const std::function<void(GhostedVectorView<Number>)> &scatter);

  /// Sets each constrained entry from its constraint.
  void distribute(Number *vector);

private:
  GhostedVectorView<const Number> get_input(const Number *src) const;
  void finish_input(const Number *src, Number inhomogeneity_factor);

  const CellSpace *space_;
  GhostExchange<Number> exchange_;
  DeviceArray<Number> input_buffer_, output_buffer_, cell_results_;
};

/// Collective. Sets each constrained entry of `vector` from its constraint.
template <typename Number>
void distribute(const CellSpace &space, Vector<Number> &vector);

} // namespace quadrille::detail
