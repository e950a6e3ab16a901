// A discretised problem, and its operator by deal.II's FEValues, which shares no code with the kernels.
#pragma once

#include "support.h"

#include <quadrille/quadrille.h>

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/tria.h>

#include <map>
#include <memory>
#include <random>

/// Values on the host. For a DoF vector: all entries, on every rank, in deal.II's numbering.
using ValueArray = std::vector<double>;

/// The kernels that this build has compiled.
inline const std::vector<int> compiled_degrees = {TEST_DEGREES};
inline const std::vector<quadrille::Rule> compiled_rules = {TEST_RULES};
inline constexpr bool has_float = TEST_FLOAT;

/// The subset of `requested` that is compiled.
std::vector<int> filter_compiled_degrees(const std::vector<int> &requested);

/// (v, mass u + wind·∇u) + (∇v, diffusion ∇u) + (∇·v, λ ∇·u) + (ε(v), 2μ ε(u)).
template <int dim>
struct Form {
  using Field = std::function<double(const dealii::Point<dim> &)>;
  static Field constant(double value) {
    return [value](const dealii::Point<dim> &) { return value; };
  }
  static Form laplace(const Field &k) {
    Form form;
    form.diffusion = k;
    return form;
  }
  static Form laplace(double k = 1) { return laplace(constant(k)); }
  Field mass = constant(0), diffusion = constant(0), lambda = constant(0), mu = constant(0);
  dealii::Tensor<1, dim> wind;
};

/// A linear combination of the shape functions of a cell: their indices and weights.
using Combination = std::vector<std::pair<unsigned, double>>;

enum class Element { continuous, discontinuous, gauss_nodes };

template <int dim>
struct Problem {
  enum class Parallel { serial, p4est, shared };
  explicit Problem(Parallel parallel = Parallel::p4est);

  /// Distributes the DoFs of the element or of a system of it. The constraints hold the hanging nodes, and
  /// are not closed.
  void distribute(int degree, int n_components = 1, const std::function<void()> &renumber = {});
  void fix_boundary();
  /// Closes the constraints, and makes a Space.
  quadrille::Space<dim> make_space(const quadrille::SpaceOptions &options = {});
  /// Refines the cells whose centre satisfies `predicate`.
  void refine(const std::function<bool(const dealii::Point<dim> &)> &predicate);

  /// No entry is zero.
  ValueArray make_random_entries(unsigned seed = 1) const;
  /// Component c of the function, at each node of component c.
  ValueArray interpolate(const std::function<double(const dealii::Point<dim> &, int c)> &function) const;
  template <typename Number = double>
  quadrille::Vector<Number> to_device(const quadrille::Space<dim> &space, const ValueArray &entries) const {
    std::vector<Number> owned;
    for (const auto dof : dofs.locally_owned_dofs())
      owned.push_back(static_cast<Number>(entries[dof]));
    quadrille::Vector<Number> vector;
    space.initialize_dof_vector(vector);
    vector.from_host(owned);
    return vector;
  }
  template <typename Number>
  ValueArray from_device(const quadrille::Vector<Number> &vector) const {
    const std::vector<Number> owned = vector.to_host();
    return gather({owned.begin(), owned.end()});
  }
  template <typename Number>
  ValueArray compute_product(const quadrille::Space<dim> &space, const quadrille::Operator<Number> &A,
                             const ValueArray &x) const {
    auto y = to_device<Number>(space, make_random_entries(99));
    A.vmult(y, to_device<Number>(space, x));
    return from_device(y);
  }

  /// For each unconstrained DoF that `indices` depend on, its global shape function as a combination of local
  /// ones.
  std::map<dealii::types::global_dof_index, Combination>
  get_free_shape_functions(const std::vector<dealii::types::global_dof_index> &indices) const;

  struct Reference {
    ValueArray product, diagonal, right_hand_side, distributed;
  };
  /// The load of component c is (c + 1) form.mass + 1.
  Reference compute_reference(const Form<dim> &form, quadrille::Rule rule, const ValueArray &x) const;

  /// Expects the product and the diagonal to equal the reference.
  template <typename Number>
  void expect_equal(const quadrille::Space<dim> &space, const quadrille::Operator<Number> &A,
                    const Form<dim> &form) const;
  /// Compares Helmholtz with a variable coefficient to the reference, in each precision: the product, the
  /// diagonal, the right-hand side and distribute().
  void expect_helmholtz(const quadrille::SpaceOptions &options = {});

  std::unique_ptr<dealii::Triangulation<dim>> mesh;
  Element element = Element::continuous;
  dealii::DoFHandler<dim> dofs;
  std::unique_ptr<dealii::Mapping<dim>> mapping = std::make_unique<dealii::MappingQ<dim>>(1);
  dealii::AffineConstraints<double> constraints;

private:
  ValueArray gather(const std::vector<double> &owned) const;
};

/// The 2-norm of a - b, relative to that of b.
double relative_difference(const ValueArray &a, const ValueArray &b);
double dot(const ValueArray &a, const ValueArray &b);

/// From deal.II 9.5, refinement after coarsening gives some children of rotated cells inconsistent face
/// orientations. p4est coarsens when the partition changes.
inline constexpr bool coarsens_rotated_cells = !DEAL_II_VERSION_GTE(9, 5, 0);

/// A unit box of n^dim cells, with one boundary id per side. With `rotate`, cells have a random order and, in
/// 3D, orientation. Interior vertices move by up to `distortion` times the cell size.
template <int dim>
void make_box(dealii::Triangulation<dim> &mesh, int n, double distortion = 0, bool rotate = false,
              unsigned seed = 1);

/// Makes the sides with these boundary ids periodic. They must be opposite each other in x.
template <int dim>
void make_periodic_in_x(dealii::Triangulation<dim> &mesh, dealii::types::boundary_id left = 0,
                        dealii::types::boundary_id right = 1);

/// A mapping of the given degree that curves the unit box where x > x_min, and keeps its sides planar.
template <int dim>
std::unique_ptr<dealii::Mapping<dim>> make_curved_mapping(const dealii::Triangulation<dim> &mesh, int degree,
                                                          double x_min = 0);
