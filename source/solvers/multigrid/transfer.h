// Transfers vectors between two levels of a multigrid hierarchy.
#pragma once

#include <quadrille/base/ghost_exchange.h>
#include <quadrille/matrix_free/execution/bound_physics.h>
#include <quadrille/solvers/multigrid/transfer_launchers.h>

#include <span>

namespace quadrille::detail::multigrid {

/// A prolongation P and its transpose. Both functions are collective.
template <typename Number>
class Transfer {
public:
  virtual ~Transfer() = default;
  /// fine += P coarse
  virtual void prolongate_add(Vector<Number> &fine, const Vector<Number> &coarse) = 0;
  /// coarse = Pᵀ (b - product), and then product = 0.
  virtual void restrict_residual(Vector<Number> &coarse, const Vector<Number> &b,
                                 Vector<Number> &product) = 0;
};

/// Tensor-product interpolations from get_coarser_degree(degree) to degree. An element is one component of a
/// coarse cell. Its fine nodes are those of the same cell or, taken as degree 2, those of its children.
struct InterpolationGroup {
  static constexpr std::uint32_t no_node = ~0U;

  int degree = 1;
  std::vector<double> matrix; ///< In one direction: [fine node][coarse node].
  /// For each owned fine DoF, one of its nodes, numbered through all elements; or `no_node`.
  std::vector<std::uint32_t> node_of_fine_dof = {};
  /// The local DoF index of each coarse node of each element, or `no_dof`.
  std::vector<int> coarse_dofs = {};
};

/// The device tables and the kernels of interpolation groups, for either precision.
struct InterpolationTables {
  /// `physics` supplies the kernels that the library was not compiled for.
  InterpolationTables(std::shared_ptr<const CellSpace> coarse,
                      std::span<const InterpolationGroup> host_groups, const BoundPhysics &physics);

  struct Group {
    TransferArguments get_arguments() const;

    TransferKernels kernels;
    int n_elements;
    std::vector<double> matrix;
    DeviceArray<int> batch_starts, fine_indices;
    DeviceArray<std::uint16_t> scratch_offsets;
    DeviceArray<int> coarse_indices;
  };
  std::shared_ptr<const CellSpace> space;
  std::vector<Group> groups;
  /// With `reproducible`, it sums the `n_element_results` contributions of the elements in a fixed order.
  std::optional<OrderedSum> ordered_sum;
  std::size_t n_element_results = 0;
};

/// Interpolates by sum factorization, element by element. Only the coarse vector needs a ghost exchange.
template <typename Number>
class CellTransfer : public Transfer<Number> {
public:
  explicit CellTransfer(std::shared_ptr<const InterpolationTables> tables);

  void prolongate_add(Vector<Number> &fine, const Vector<Number> &coarse) override;
  void restrict_residual(Vector<Number> &coarse, const Vector<Number> &b, Vector<Number> &product) override;

private:
  std::shared_ptr<const InterpolationTables> tables_;
  const CellSpace *space_;
  GhostExchange<Number> exchange_;
  DeviceArray<Number> ghost_constraint_values_, element_results_;
};

/// Transfers to and from a subset of the locally owned DoFs.
template <typename Number>
class SubsetTransfer : public Transfer<Number> {
public:
  /// `fine_dofs` has, for each owned DoF of the subset, its local fine index or -1.
  explicit SubsetTransfer(const std::vector<int> &fine_dofs) : fine_dofs_("subset DoFs", fine_dofs) {}

  void prolongate_add(Vector<Number> &fine, const Vector<Number> &coarse) override;
  void restrict_residual(Vector<Number> &coarse, const Vector<Number> &b, Vector<Number> &product) override;

private:
  DeviceArray<int> fine_dofs_;
};

} // namespace quadrille::detail::multigrid
