/// @file
/// Interoperation with deal.II's host vectors: deal.II's solvers accept Quadrille's vectors, Quadrille's
/// operators accept deal.II's vectors, and copy() converts between the two.
#pragma once

#include <quadrille/blas/block_vector.h>
#include <quadrille/blas/foreign_vector.h>

#include <deal.II/lac/la_parallel_block_vector.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/lac/vector.h>
#include <deal.II/lac/vector_memory.templates.h>
#include <deal.II/lac/vector_type_traits.h>

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

/// @cond INTERNAL
template <typename T>
struct dealii::is_serial_vector<quadrille::Vector<T>> : std::false_type {};

template <typename T>
struct dealii::is_serial_vector<quadrille::BlockVector<T>> : std::false_type {};
/// @endcond

namespace quadrille {
namespace detail {

inline dealii::IndexSet make_owned_index_set(const Layout &layout) { return OwnedRange(layout); }

/// Throws on every rank unless `vector` has `dealii_size` locally owned entries. Collective.
template <typename T>
void require_owned_size(const Vector<T> &vector, std::size_t dealii_size) {
  vector.layout()->get_communicator().collectively([&] {
    require(dealii_size == vector.locally_owned_size(), "copy: the deal.II vector owns ", dealii_size,
            " entries, the Quadrille vector owns ", vector.locally_owned_size(),
            ". Call reinit() on dst first.");
  });
}

/// Copies `src` to the locally owned entries of `dst`. It may be device memory if U is T. Collective.
template <typename T, typename U>
void import_owned_entries(Vector<T> &dst, std::span<const U> src) {
  require_owned_size(dst, src.size());
  upload_converted(dst.data(), src.data(), src.size());
}

/// Copies the locally owned entries of `src` to `dst`, which may be device memory if U is T. Collective.
template <typename U, typename T>
void export_owned_entries(std::span<U> dst, const Vector<T> &src) {
  require_owned_size(src, dst.size());
  download_converted(dst.data(), src.data(), dst.size());
}

/// Calls export_owned_entries(), and updates the ghost values of `dst` if any rank has some. Collective.
template <typename U, typename MemorySpace, typename T>
void export_to_distributed_vector(dealii::LinearAlgebra::distributed::Vector<U, MemorySpace> &dst,
                                  const Vector<T> &src) {
  export_owned_entries(std::span<U>(dst.get_values(), dst.locally_owned_size()), src);
  if (src.layout()->get_communicator().max(dst.get_partitioner()->n_ghost_indices()) > 0)
    dst.update_ghost_values();
}

/// The traits of a deal.II block vector, in terms of those of its blocks.
template <typename Vector>
struct DealiiBlockVectorTraits {
  using Number = typename Vector::value_type;
  using U = Number;
  using Block = ForeignVectorTraits<typename Vector::BlockType>;
  static constexpr bool on_device = Block::on_device;
  static std::vector<blas::Span<U>> get_blocks(Vector &v) {
    std::vector<blas::Span<U>> spans(v.n_blocks());
    for (unsigned b = 0; b < spans.size(); ++b)
      spans[b] = Block::get_blocks(v.block(b))[0];
    return spans;
  }
  static void zero_out_ghosts(Vector &v) { v.zero_out_ghost_values(); }
  /// Initializes every block with the full `layout`. A vector without blocks gets one.
  static void reinit(Vector &v, const Layout &layout) {
    if (v.n_blocks() == 0)
      v.reinit(1);
    for (unsigned b = 0; b < v.n_blocks(); ++b)
      Block::reinit(v.block(b), layout);
    v.collect_sizes();
  }
};

} // namespace detail

/// @cond INTERNAL
template <typename U>
struct ForeignVectorTraits<dealii::Vector<U>> {
  using Number = U;
  static constexpr bool on_device = false;
  static std::vector<blas::Span<U>> get_blocks(dealii::Vector<U> &v) { return {{v.data(), v.size()}}; }
  static void zero_out_ghosts(dealii::Vector<U> & /*v*/) {}
  static void reinit(dealii::Vector<U> &v, const Layout &layout) {
    require(
        layout.get_communicator().size() == 1,
        "a dealii::Vector cannot be distributed over several ranks. Use LinearAlgebra::distributed::Vector.");
    v.reinit(layout.size());
  }
};

template <typename U>
struct ForeignVectorTraits<dealii::LinearAlgebra::distributed::Vector<U>> {
  using Number = U;
  using Vector = dealii::LinearAlgebra::distributed::Vector<U>;
  static constexpr bool on_device = false;
  static std::vector<blas::Span<U>> get_blocks(Vector &v) { return {{v.begin(), v.locally_owned_size()}}; }
  static void zero_out_ghosts(Vector &v) { v.zero_out_ghost_values(); }
  template <typename MemorySpace>
  static void reinit(dealii::LinearAlgebra::distributed::Vector<U, MemorySpace> &v, const Layout &layout) {
    using dealii::Utilities::MPI::Partitioner;
    const dealii::IndexSet owned = detail::make_owned_index_set(layout);
    dealii::IndexSet ghosts(owned.size());
    ghosts.add_indices(layout.get_ghosts().begin(), layout.get_ghosts().end());
    // The deleter keeps the communicator alive while any vector refers to the partitioner.
    v.reinit(std::shared_ptr<const Partitioner>(
        new Partitioner(owned, ghosts, layout.get_communicator().handle()),
        [communicator = layout.get_communicator()](const Partitioner *p) { delete p; }));
  }
};

template <typename U>
struct ForeignVectorTraits<dealii::LinearAlgebra::distributed::BlockVector<U>>
    : detail::DealiiBlockVectorTraits<dealii::LinearAlgebra::distributed::BlockVector<U>> {};
/// @endcond

/// Copies a serial deal.II vector to the locally owned entries of a Vector. Collective.
/// @ingroup dealii
/// @tparam T The number type of `dst`, to which the entries are converted.
/// @tparam U The number type of `src`.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank. `dst` is then unchanged.
template <typename T, typename U>
void copy(Vector<T> &dst, const dealii::Vector<U> &src) {
  detail::import_owned_entries(dst, std::span<const U>(src.begin(), src.size()));
}

/// Copies the locally owned entries of a distributed deal.II vector, in local order. Collective.
/// @ingroup dealii
/// @tparam T The number type of `dst`, to which the entries are converted.
/// @tparam U The number type of `src`.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank. `dst` is then unchanged.
template <typename T, typename U>
void copy(Vector<T> &dst, const dealii::LinearAlgebra::distributed::Vector<U> &src) {
  detail::import_owned_entries(dst, std::span<const U>(src.begin(), src.locally_owned_size()));
}

/// Copies the locally owned entries of a Vector to a serial deal.II vector. Collective.
/// @ingroup dealii
/// @tparam U The number type of `dst`, to which the entries are converted.
/// @tparam T The number type of `src`.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank. `dst` is then unchanged.
template <typename U, typename T>
void copy(dealii::Vector<U> &dst, const Vector<T> &src) {
  detail::export_owned_entries(std::span<U>(dst.begin(), dst.size()), src);
}

/// Copies the locally owned entries to a distributed deal.II vector, in local order, and updates its ghost
/// values. Collective.
/// @ingroup dealii
/// @tparam U The number type of `dst`, to which the entries are converted.
/// @tparam T The number type of `src`.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank. `dst` is then unchanged.
template <typename U, typename T>
void copy(dealii::LinearAlgebra::distributed::Vector<U> &dst, const Vector<T> &src) {
  detail::export_to_distributed_vector(dst, src);
}

} // namespace quadrille
