// The mesh and the DoFs of a benchmark, created with deal.II.
#pragma once

#include "../plain_mesh.h"
#include "cases.h"

#include <quadrille/matrix_free/operator.h>

#include <variant>

namespace dealii {
template <int, int>
class DoFHandler;
template <int, int>
class Mapping;
template <typename>
class AffineConstraints;
} // namespace dealii

namespace quadrille::bench {

/// The operator of a case, in double and optionally in float.
struct Operators {
  Operator<double> in_double;
  std::optional<Operator<float>> in_float;
  double setup_seconds; ///< The set-up time of the space and of `in_double`.
  std::size_t table_bytes;
};

template <int dim>
struct DealiiObjects {
  const dealii::Mapping<dim, dim> &mapping;
  const dealii::DoFHandler<dim, dim> &dofs;
  const dealii::AffineConstraints<double> &constraints;
};

/// A Box or a mesh file, with u = 0 on the boundary unless the case has face terms. Every rank stores the
/// whole mesh and owns a part of it.
class Problem {
public:
  /// Tasks that differ only in quadrature rule and physics can share a problem.
  static std::shared_ptr<const Problem> create(const Task &task, const std::string &file);
  virtual ~Problem() = default;

  virtual Operators make_operators(const Case &config, bool reproducible, bool with_float) const = 0;
  virtual std::variant<DealiiObjects<2>, DealiiObjects<3>> get_dealii_objects() const = 0;
  /// Returns the locally owned cells without constraints. Cells and nodes are in deal.II's order or, in an
  /// unshuffled box, optionally in lexicographic order. Sets `dof_indices` to deal.II's index of each DoF.
  virtual PlainMesh make_plain_mesh(bool lexicographic, std::vector<int> &dof_indices) const = 0;

  /// The global random input vector. It is zero at constrained DoFs, so that a peer without boundary
  /// conditions must agree in the unconstrained rows.
  std::vector<double> input;
  /// `state_scale * input` is a displacement with small strains.
  double state_scale = 0;
  std::size_t n_cells = 0, n_cells_at_hanging_faces = 0;
};

/// Returns the locally owned part of a global vector.
inline Vector<double> extract_owned_part(const std::vector<double> &global_values,
                                         const std::shared_ptr<const Layout> &layout) {
  Vector<double> part(layout);
  upload(part.data(), global_values.data() + layout->get_first_owned(), part.locally_owned_size());
  return part;
}

void limit_dealii_to_one_thread();

} // namespace quadrille::bench
