/// @file
/// A vector of several blocks, for deal.II's block operators and solvers.
#pragma once

#include <quadrille/blas/vector.h>

#include <cmath>

namespace quadrille {

/// A sequence of Vector blocks that acts as one vector. Each operation applies that of Vector to every block.
/// @tparam T float, double or std::complex of either.
/// @ingroup vectors
template <typename T>
class BlockVector {
public:
  /// The type of a block.
  using BlockType = Vector<T>;
  /// The type of an entry.
  using value_type = T;
  /// The type of a norm.
  using real_type = typename BlockType::real_type;
  /// deal.II's index type.
  using size_type = typename BlockType::size_type;

  /// Creates a vector without blocks.
  BlockVector() = default;

  /// Creates a vector of empty blocks.
  /// @param n_blocks The number of blocks.
  explicit BlockVector(unsigned n_blocks) : blocks_(n_blocks) {}

  /// Changes the number of blocks. Remaining blocks keep their entries, and new blocks are empty.
  /// @param n_blocks The number of blocks.
  void reinit(unsigned n_blocks) { blocks_.resize(n_blocks); }

  /// Takes the number of blocks and the layouts of another vector.
  /// @param other The vector whose layouts are shared.
  /// @param omit_zeroing Whether to leave the entries unspecified instead of setting them to zero.
  /// @throws Error if a block wraps memory and its local size would change.
  void reinit(const BlockVector &other, bool omit_zeroing = false) {
    reinit(other.n_blocks());
    for_each_block([&](auto &v, auto &x) { v.reinit(x, omit_zeroing); }, other);
  }
  /// Does nothing, since sizes are always computed from the blocks.
  void collect_sizes() {}

  /// Does nothing, since only locally owned entries can be written.
  /// @tparam Operation deal.II's `VectorOperation::values`.
  template <typename Operation>
  void compress(Operation /*operation*/) {}

  /// Exchanges the contents of two vectors; with equal numbers of blocks, by Vector::swap() of each block.
  /// @param other The other vector.
  /// @throws Error if Vector::swap() of a block does.
  void swap(BlockVector &other) {
    const unsigned n = other.n_blocks();
    if (n != n_blocks())
      return blocks_.swap(other.blocks_);
    for (unsigned b = 0; b < n; ++b)
      blocks_[b].swap(other.blocks_[b]);
  }

  /// @return The number of blocks.
  unsigned n_blocks() const { return static_cast<unsigned>(blocks_.size()); }

  /// Accesses a block.
  /// @param b The block index.
  /// @return The block.
  /// @throws Error if `b` is not less than n_blocks().
  BlockType &block(unsigned b) { return const_cast<BlockType &>(std::as_const(*this).block(b)); }
  /// @copydoc block(unsigned)
  const BlockType &block(unsigned b) const {
    require(b < n_blocks(), "block ", b, " is out of range; the vector has ", n_blocks(), " blocks.");
    return blocks_[b];
  }
  /// @return The sum of the global sizes of the blocks.
  std::size_t size() const {
    return sum_over_blocks([](auto &v) { return v.size(); });
  }

  /// @return The communicator of block 0.
  /// @throws Error if there is no block.
  MPI_Comm get_mpi_communicator() const { return block(0).get_mpi_communicator(); }
  /// @return The sum of Vector::memory_consumption() over the blocks.
  std::size_t memory_consumption() const {
    return sum_over_blocks([](auto &v) { return v.memory_consumption(); });
  }

  /// Sets all locally owned entries to one value, and the ghost entries to zero.
  /// @param value The value.
  /// @return `*this`.
  BlockVector &operator=(T value) {
    for_each_block([&](auto &v) { v = value; });
    return *this;
  }

  /// Multiplies by a scalar.
  /// @param a The factor.
  /// @return `*this`.
  BlockVector &operator*=(T a) {
    return for_each_block([&](auto &v) { v *= a; });
  }

  /// Multiplies by the reciprocal of a scalar.
  /// @param a The divisor.
  /// @return `*this`.
  BlockVector &operator/=(T a) {
    return for_each_block([&](auto &v) { v /= a; });
  }

  /// Adds a vector.
  /// @param x The vector to add.
  /// @return `*this`.
  /// @throws Error if the numbers of blocks or their partitions differ.
  BlockVector &operator+=(const BlockVector &x) {
    return for_each_block([](auto &v, auto &u) { v += u; }, x);
  }

  /// Subtracts a vector.
  /// @param x The vector to subtract.
  /// @return `*this`.
  /// @throws Error if the numbers of blocks or their partitions differ.
  BlockVector &operator-=(const BlockVector &x) {
    return for_each_block([](auto &v, auto &u) { v -= u; }, x);
  }

  /// Adds a scalar to each entry.
  /// @param a The scalar.
  void add(T a) {
    for_each_block([&](auto &v) { v.add(a); });
  }

  /// Computes this += a x.
  /// @param a The factor.
  /// @param x The vector to add.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void add(T a, const BlockVector &x) { sadd(1, a, x); }

  /// Computes this += a x + b y.
  /// @param a,b The factors.
  /// @param x,y The vectors to add.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void add(T a, const BlockVector &x, T b, const BlockVector &y) {
    for_each_block([&](auto &v, auto &u, auto &w) { v.add(a, u, b, w); }, x, y);
  }

  /// Computes this = s this + x.
  /// @param s The factor of this vector.
  /// @param x The vector to add.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void sadd(T s, const BlockVector &x) { sadd(s, 1, x); }

  /// Computes this = s this + a x.
  /// @param s The factor of this vector.
  /// @param a The factor of `x`.
  /// @param x The vector to add.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void sadd(T s, T a, const BlockVector &x) {
    for_each_block([&](auto &v, auto &u) { v.sadd(s, a, u); }, x);
  }

  /// Sets this = a x.
  /// @param a The factor.
  /// @param x The source.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void equ(T a, const BlockVector &x) {
    for_each_block([&](auto &v, auto &u) { v.equ(a, u); }, x);
  }

  /// Computes this_i *= x_i.
  /// @param x The factors.
  /// @throws Error if the numbers of blocks or their partitions differ.
  void scale(const BlockVector &x) {
    for_each_block([](auto &v, auto &u) { v.scale(u); }, x);
  }

  /// Computes the dot product. Collective.
  /// @param x The vector that is conjugated, as in deal.II.
  /// @return Σ this_i conj(x_i).
  /// @throws Error if the numbers of blocks or their partitions differ.
  T operator*(const BlockVector &x) const {
    return sum_over_blocks([](auto &v, auto &u) { return v * u; }, x);
  }

  /// Computes this += a x and a dot product in one pass per block. Collective.
  /// @param a The factor.
  /// @param x The vector to add.
  /// @param y The second operand of the dot product.
  /// @return `*this * y` after the update.
  /// @throws Error if the numbers of blocks or their partitions differ.
  T add_and_dot(T a, const BlockVector &x, const BlockVector &y) {
    T total = 0;
    for_each_block([&](auto &v, auto &u, auto &w) { total += v.add_and_dot(a, u, w); }, x, y);
    return total;
  }

  /// Collective.
  /// @return The arithmetic mean of the entries.
  /// @throws Error if the vector is empty.
  T mean_value() const {
    require(size() > 0, "mean_value: the vector is empty.");
    return sum_over_blocks(
               [](auto &v) { return v.size() > 0 ? v.mean_value() * real_type(v.size()) : T(0); }) /
           real_type(size());
  }

  /// Collective.
  /// @return The sum of the absolute values.
  real_type l1_norm() const {
    return sum_over_blocks([](auto &v) { return v.l1_norm(); });
  }

  /// Collective.
  /// @return The largest absolute value, or NaN if an entry is NaN.
  real_type linfty_norm() const {
    real_type norm = 0;
    for (const BlockType &v : blocks_)
      if (const real_type largest = v.linfty_norm(); largest > norm || std::isnan(largest))
        norm = largest;
    return norm;
  }

  /// Collective.
  /// @return The Euclidean norm.
  real_type l2_norm() const {
    real_type norm = 0;
    for (const BlockType &v : blocks_)
      norm = std::hypot(norm, v.l2_norm());
    return norm;
  }

  /// Collective.
  /// @return Whether all entries are zero.
  bool all_zero() const {
    return sum_over_blocks([](auto &v) { return v.all_zero() ? 0 : 1; }) == 0;
  }

private:
  void require_same_block_count(const BlockVector &other) const {
    require(other.n_blocks() == n_blocks(), "a vector of ", n_blocks(),
            " blocks cannot be combined with one of ", other.n_blocks(), ".");
  }
  template <typename F, typename... Others>
  BlockVector &for_each_block(const F &f, const Others &...others) {
    (require_same_block_count(others), ...);
    for (unsigned b = 0; b < n_blocks(); ++b)
      f(blocks_[b], others.blocks_[b]...);
    return *this;
  }
  template <typename F, typename... Others>
  auto sum_over_blocks(const F &f, const Others &...others) const {
    (require_same_block_count(others), ...);
    decltype(f(blocks_[0], others.blocks_[0]...)) total = 0;
    for (unsigned b = 0; b < n_blocks(); ++b)
      total += f(blocks_[b], others.blocks_[b]...);
    return total;
  }

  std::vector<BlockType> blocks_;
};

/// Calls `a.swap(b)`.
/// @tparam T The number type.
/// @param a,b The vectors.
/// @throws Error if Vector::swap() of a block does.
/// @ingroup vectors
template <typename T>
void swap(BlockVector<T> &a, BlockVector<T> &b) {
  a.swap(b);
}

} // namespace quadrille
