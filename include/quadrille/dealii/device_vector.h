/// @file
/// Extends quadrille/dealii/vector.h to deal.II's vectors in `MemorySpace::Default`, from deal.II 9.5 on.
///
/// These vectors are in device memory if deal.II was built with a GPU back end of Kokkos. Quadrille then uses
/// the same Kokkos, so the kernels of both libraries run in launch order.
#pragma once

#include <quadrille/dealii/vector.h>
#include <quadrille/dealii/version.h>

#include <span>
#include <type_traits>
#include <vector>

#if QUADRILLE_DEAL_II_HAS_DEVICE_VECTOR
namespace quadrille {

/// deal.II's distributed vector in the default memory space of Kokkos.
/// @ingroup dealii
/// @tparam U The number type.
template <typename U>
using DealiiDeviceVector = dealii::LinearAlgebra::distributed::Vector<U, dealii::MemorySpace::Default>;

/// @cond INTERNAL
template <typename U>
struct ForeignVectorTraits<DealiiDeviceVector<U>>
    : ForeignVectorTraits<dealii::LinearAlgebra::distributed::Vector<U>> {
  using Vector = DealiiDeviceVector<U>;
  static constexpr bool on_device =
      !std::is_same_v<dealii::MemorySpace::Default::kokkos_space, Kokkos::HostSpace>;
  static std::vector<blas::Span<U>> get_blocks(Vector &v) {
    return {{v.get_values(), v.locally_owned_size()}};
  }
  static void zero_out_ghosts(Vector &v) { v.zero_out_ghost_values(); }
};

#if QUADRILLE_DEAL_II_HAS_DEVICE_BLOCK_VECTOR
template <typename U>
struct ForeignVectorTraits<dealii::LinearAlgebra::distributed::BlockVector<U, dealii::MemorySpace::Default>>
    : detail::DealiiBlockVectorTraits<
          dealii::LinearAlgebra::distributed::BlockVector<U, dealii::MemorySpace::Default>> {};
#endif
/// @endcond

/// Copies the locally owned entries of a deal.II device vector. Collective.
/// @ingroup dealii
/// @tparam T The number type of both vectors.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank.
template <typename T>
void copy(Vector<T> &dst, const DealiiDeviceVector<T> &src) {
  detail::import_owned_entries(dst, std::span<const T>(src.get_values(), src.locally_owned_size()));
}

/// Copies the locally owned entries to a deal.II device vector, and updates its ghost values. Collective.
/// @ingroup dealii
/// @tparam T The number type of both vectors.
/// @param dst The destination, already initialized.
/// @param src The source.
/// @throws Error on every rank if the locally owned sizes differ on any rank.
template <typename T>
void copy(DealiiDeviceVector<T> &dst, const Vector<T> &src) {
  detail::export_to_distributed_vector(dst, src);
}

} // namespace quadrille
#endif
