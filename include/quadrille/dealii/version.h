/// @file
/// Functions that hide the differences between versions of deal.II.
#pragma once

#include <deal.II/base/config.h>

#include <mpi.h>

/// @cond INTERNAL
// Whether MemorySpace::Default exists, and whether LinearAlgebra::distributed::BlockVector supports it.
#define QUADRILLE_DEAL_II_HAS_DEVICE_VECTOR DEAL_II_VERSION_GTE(9, 5, 0)
#define QUADRILLE_DEAL_II_HAS_DEVICE_BLOCK_VECTOR DEAL_II_VERSION_GTE(9, 7, 0)

// Whether <deal.II/multigrid/mg_base.templates.h> exists.
#define QUADRILLE_DEAL_II_HAS_MG_BASE_TEMPLATES DEAL_II_VERSION_GTE(9, 7, 0)

// The name of deal.II's non-owning smart pointer.
#if DEAL_II_VERSION_GTE(9, 7, 0)
#define QUADRILLE_DEAL_II_OBSERVER_POINTER ObserverPointer
#else
#define QUADRILLE_DEAL_II_OBSERVER_POINTER SmartPointer
#endif

// The namespace of set_initial_guess(), relative to namespace dealii.
#if DEAL_II_VERSION_GTE(9, 6, 0)
#define QUADRILLE_DEAL_II_EIGENVALUE_NAMESPACE internal
#else
#define QUADRILLE_DEAL_II_EIGENVALUE_NAMESPACE internal::PreconditionChebyshevImplementation
#endif
/// @endcond

namespace quadrille {
namespace detail {

/// Takes the orientation of a line, or of an entry of Triangulation::get_periodic_face_map().
template <typename Orientation>
bool is_standard_orientation(const Orientation &orientation) {
  return orientation == Orientation(DEAL_II_VERSION_GTE(9, 7, 0) ? 0 : 1);
}

} // namespace detail

/// Returns the MPI communicator of a mesh. Not collective.
/// @ingroup dealii
/// @tparam Mesh A dealii::Triangulation or a dealii::DoFHandler.
/// @param mesh The object to query.
/// @return Its communicator, which is `MPI_COMM_SELF` for a serial triangulation.
template <typename Mesh>
MPI_Comm communicator_of(const Mesh &mesh) {
#if DEAL_II_VERSION_GTE(9, 7, 0)
  return mesh.get_mpi_communicator();
#else
  return mesh.get_communicator();
#endif
}

/// Clears a constraints object, and restricts it to the locally relevant DoFs. Not collective.
/// @ingroup dealii
/// @tparam Constraints A dealii::AffineConstraints.
/// @tparam IndexSet dealii::IndexSet.
/// @param constraints The object to reinitialize.
/// @param locally_owned_dofs The DoFs that this rank owns. deal.II ignores them before version 9.6.
/// @param locally_relevant_dofs The DoFs for which `constraints` can store a row.
template <typename Constraints, typename IndexSet>
void reinit_constraints(Constraints &constraints, [[maybe_unused]] const IndexSet &locally_owned_dofs,
                        const IndexSet &locally_relevant_dofs) {
#if DEAL_II_VERSION_GTE(9, 6, 0)
  constraints.reinit(locally_owned_dofs, locally_relevant_dofs);
#else
  constraints.reinit(locally_relevant_dofs);
#endif
}

} // namespace quadrille
