/// @file
/// The operator of a system, partitioned into blocks of components.
#pragma once

#include <quadrille/blas/block_vector.h>
#include <quadrille/matrix_free/operator.h>

namespace quadrille {

/// A view of an Operator on a BlockVector. A vector block has the DoFs of its components, in the order of the
/// space. Each product, that of a single block too, is one application of the whole operator between two
/// copies. Every member that takes a vector throws an Error if that has another size or partition than
/// initialize_dof_vector() gives.
/// @tparam Number `double` or `float`.
/// @ingroup operators
template <typename Number = double>
class BlockOperator {
public:
  using value_type = Number; ///< The type of an entry.

  /// One rectangular block B. It refers to its BlockOperator, which must outlive it.
  class Block {
  public:
    using value_type = Number; ///< The type of an entry.
    /// @return The global number of rows.
    std::size_t m() const { return parent_->layouts_[row_]->size(); }
    /// @return The global number of columns.
    std::size_t n() const { return parent_->layouts_[column_]->size(); }
    /// Gives a vector the layout of the rows, and sets it to zero.
    /// @param v The vector to resize.
    void initialize_range_vector(Vector<Number> &v) const { v.reinit(parent_->layouts_[row_]); }
    /// Gives a vector the layout of the columns, and sets it to zero.
    /// @param v The vector to resize.
    void initialize_dof_vector(Vector<Number> &v) const { v.reinit(parent_->layouts_[column_]); }
    /// Computes dst = B src. Collective.
    /// @param dst The result.
    /// @param src The input.
    void vmult(Vector<Number> &dst, const Vector<Number> &src) const { apply(dst, src, false, false); }
    /// Computes dst += B src. Collective.
    /// @copydetails vmult()
    void vmult_add(Vector<Number> &dst, const Vector<Number> &src) const { apply(dst, src, false, true); }
    /// Computes dst = Bᵀ src. Collective.
    /// @copydetails vmult()
    void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const { apply(dst, src, true, false); }
    /// Computes dst += Bᵀ src. Collective.
    /// @copydetails vmult()
    void Tvmult_add(Vector<Number> &dst, const Vector<Number> &src) const { apply(dst, src, true, true); }

  private:
    /// @cond INTERNAL
    friend BlockOperator;
    /// @endcond
    Block(const BlockOperator &parent, int row, int column) : parent_(&parent), row_(row), column_(column) {}
    void apply(Vector<Number> &dst, const Vector<Number> &src, bool transposed, bool add) const;

    const BlockOperator *parent_;
    int row_, column_;
  };

  /// Partitions an operator. Collective.
  /// @param A The operator, of which this object keeps a copy().
  /// @param sizes The number of components in each block, such as `{dim, 1}`.
  /// @throws Error unless `sizes` are positive and sum to the number of components.
  BlockOperator(const Operator<Number> &A, const std::vector<int> &sizes);

  /// @return The number of block rows, which is also that of block columns.
  int n_blocks() const { return static_cast<int>(layouts_.size()); }
  /// Selects a block.
  /// @param row The block row.
  /// @param column The block column.
  /// @return A view of that block.
  /// @throws Error if `row` or `column` is out of range.
  Block block(int row, int column) const;

  /// Gives a vector the blocks of this operator, and sets it to zero.
  /// @param v The vector to resize.
  void initialize_dof_vector(BlockVector<Number> &v) const;
  /// Computes dst = A src. Collective.
  /// @param dst The result.
  /// @param src The input.
  void vmult(BlockVector<Number> &dst, const BlockVector<Number> &src) const { apply(dst, src, false); }
  /// Computes dst = Aᵀ src. Collective.
  /// @copydetails vmult()
  void Tvmult(BlockVector<Number> &dst, const BlockVector<Number> &src) const { apply(dst, src, true); }

  /// Copies a vector of the space into blocks.
  /// @param blocks The result.
  /// @param whole A vector of the space.
  void split(BlockVector<Number> &blocks, const Vector<Number> &whole) const;
  /// Copies blocks into a vector of the space.
  /// @param whole The result.
  /// @param blocks The blocks.
  void join(Vector<Number> &whole, const BlockVector<Number> &blocks) const;

private:
  void apply(BlockVector<Number> &dst, const BlockVector<Number> &src, bool transposed) const;
  void multiply(bool transposed) const;
  void require_layout(const Vector<Number> &v, int block) const;
  void require_layout(const BlockVector<Number> &v) const;

  Operator<Number> operator_;
  std::vector<std::shared_ptr<const Layout>> layouts_;
  std::vector<DeviceArray<int>> block_dofs_; ///< The DoF of each entry of each block.
  mutable Vector<Number> input_, output_;
};

} // namespace quadrille
