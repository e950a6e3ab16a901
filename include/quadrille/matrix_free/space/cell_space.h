// The tables that all operators on one finite-element space share.
#pragma once

#include <quadrille/blas/vector.h>
#include <quadrille/matrix_free/dofs/ordered_sum.h>
#include <quadrille/matrix_free/dofs/output_initialization_mask.h>
#include <quadrille/matrix_free/space/cell_group.h>
#include <quadrille/matrix_free/space/point_set.h>

namespace quadrille::detail {

struct DiagonalTables;

/// A list of cell groups that share one layout, one constraint table and one ghost exchange.
class CellSpace : public PointSet {
public:
  /// Collective.
  static std::shared_ptr<CellSpace> create(Discretization input);

  const std::vector<CellGroup> &get_groups() const { return groups_; }
  /// For code that does not loop over the groups. Throws if there are several.
  const CellGroup &get_only_group() const;
  /// The element of get_only_group().
  const Element &get_element() const { return get_only_group().element; }

  int get_dim() const { return groups_.front().element.get_dim(); }
  int n_components() const { return groups_.front().element.n_components; }
  const SpaceOptions &get_options() const { return options_; }
  const std::shared_ptr<const Layout> &layout() const { return layout_; }
  const Communicator &get_communicator() const { return layout_->get_communicator(); }
  /// Of a locally owned DoF.
  int get_component(std::size_t dof) const { return components_.empty() ? 0 : components_[dof]; }
  const ConstraintTable &get_constraints() const { return constraints_; }

  const GhostConstraintBuffer &get_buffer() const { return buffer_; }
  const OutputInitializationMask &get_output_mask() const { return output_mask_; }
  /// Set for reproducible results. Its terms are the cell-wise results of one group after the other.
  const std::optional<OrderedSum> &get_ordered_sum() const { return ordered_sum_; }
  /// Null until get_diagonal_tables() fills it.
  std::shared_ptr<const DiagonalTables> &get_diagonal_cache() const { return diagonal_cache_; }

  Arrangement get_arrangement() const override;
  void compute_positions(int cell, std::span<double> coordinates) const override;

  /// Collective. Takes new mappings for each group; operators use them from now on. If it throws, nothing has
  /// changed.
  void update_geometry(std::vector<CellMaps> maps);
  std::uint64_t get_geometry_version() const override { return geometry_version_; }

  /// Marks the space as replaced, so that its operators throw.
  void invalidate() { is_current_ = false; }
  bool is_current() const override { return is_current_; }
  /// Each of these throws an Error whose message starts with `action`.
  void require_current(const char *action) const;
  /// The space must be current, and the argument called `name` must have its size and partition.
  void require_layout(const char *action, const char *name, const Layout &layout) const;
  /// Collective. All components must be discontinuous, of one degree and unconstrained.
  void require_discontinuous(const char *action) const;

  /// Sets each constrained entry to zero.
  template <typename Number>
  void set_zero(Vector<Number> &vector) const;

  std::size_t get_device_bytes() const;

private:
  explicit CellSpace(Discretization &&input);

  SpaceOptions options_;
  std::shared_ptr<const Layout> layout_;
  std::vector<std::uint8_t> components_; ///< Empty if there is one component.
  ConstraintTable constraints_;
  GhostConstraintBuffer buffer_;
  OutputInitializationMask output_mask_;
  std::vector<CellGroup> groups_;
  std::optional<OrderedSum> ordered_sum_;
  mutable std::shared_ptr<const DiagonalTables> diagonal_cache_;
  std::uint64_t geometry_version_ = 0;
  bool is_current_ = true;
};

} // namespace quadrille::detail
