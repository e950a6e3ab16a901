/// @file
/// The steps of a cell kernel, for cell functors.
#pragma once

#include <quadrille/matrix_free/form/signature.h>
#include <quadrille/matrix_free/kernel/gather_scatter.h>
#include <quadrille/matrix_free/kernel/points.h>
#include <quadrille/matrix_free/kernel/sum_factorization.h>

namespace quadrille {

/// A node of one component of a cell, in lexicographic coordinates.
/// @ingroup pointwise
struct Node {
  int component; ///< The vector component.
  int i;         ///< The index in x.
  int j;         ///< The index in y.
  int k;         ///< The index in z; 0 in 2D.
};

/// The argument of a cell functor, comparable to deal.II's FEEvaluation. All threads of a team must call the
/// same steps in the same order.
/// @tparam Shape The compile-time sizes of the kernel, chosen by the library.
/// @tparam Form What is evaluated and integrated, derived by the library from the functor.
/// @ingroup pointwise
template <typename Shape, typename Form>
class CellEvaluation {
public:
  using T = typename Shape::T; ///< The number type: a scalar on a GPU, a SIMD pack of cells on a CPU.
  static constexpr int dim = Shape::dim;                   ///< The space dimension.
  static constexpr int n_components = Shape::n_components; ///< The number of vector components.
  static constexpr int nodes_1d = Shape::nodes;   ///< The number of nodes per direction: the degree plus 1.
  static constexpr int points_1d = Shape::points; ///< The number of quadrature points per direction.

  /// The data at a quadrature point. Gradients are in real space.
  struct Point {
    int index;                                ///< The index of the point in the cell, with x running fastest.
    const PointData<T, dim, n_components> &u; ///< The input function. Only the evaluated parts are set.
    PointData<T, dim, n_components> &factor;  ///< The factors of the test function. Set each integrated part.
    T coefficients[Form::n_coefficients + 1]; ///< The values of the coefficients.
  };

  /// Starts to load the geometry. The library constructs this object.
  /// @param cell The state of the kernel on the cell.
  QUADRILLE_FUNCTION explicit CellEvaluation(detail::CellContext<Shape> &cell)
      : cell_(cell), geometry_(cell), coefficients_(cell) {
    geometry_.start_loading();
  }

  /// Reads the nodal values of the input vector, with constraints resolved.
  QUADRILLE_FUNCTION void gather() {
    detail::gather(cell_, [&]() QUADRILLE_INLINE { continue_loading(); });
  }

  /// Interpolates from the nodes to the quadrature points. It overwrites the scratch memory.
  QUADRILLE_FUNCTION void evaluate() { detail::evaluate<Form::reads_gradient>(cell_); }

  /// Calls a function at each quadrature point. This consumes the result of evaluate(), so call it once after
  /// each evaluate().
  /// @tparam F A callable type.
  /// @param f Called as `f(Point &)`.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_point(const F &f) {
    continue_loading();
    coefficients_.preload_next_point();
    detail::for_each_point<Form>(cell_, geometry_,
                                 [&](int index, const auto &in, auto &out) QUADRILLE_INLINE {
                                   Point point{index, in, out, {}};
                                   coefficients_.read_values(index, point.coefficients);
                                   f(point);
                                   coefficients_.preload_next_point();
                                   detail::unroll_loop<Form::n_coefficients>([&](int c) QUADRILLE_INLINE {
                                     if ((Form::written >> c & 1) != 0)
                                       coefficients_.write_value(c, index, point.coefficients[c]);
                                   });
                                 });
  }

  /// Multiplies by the test functions and sums over the quadrature points, which gives nodal values. It
  /// overwrites the scratch memory.
  QUADRILLE_FUNCTION void integrate() { detail::integrate<Form::tests_gradient>(cell_); }

  /// Adds the nodal values to the output vector, with constraints applied.
  /// @tparam gathered Whether gather() has been called on this cell. `true` saves a few loads.
  template <bool gathered = false>
  QUADRILLE_FUNCTION void scatter() {
    detail::scatter_add<gathered>(cell_);
  }

  /// Calls a function at each node. Use it before evaluate() or after integrate().
  /// @tparam F A callable type.
  /// @param f Called as `f(Node, T &value)`. It may modify the value.
  template <typename F>
  QUADRILLE_FUNCTION void for_each_node(const F &f) {
    detail::for_each_node_line(cell_, [&](T *values, int c, int i, int j, int /*line*/) QUADRILLE_INLINE {
      detail::unroll_loop<nodes_1d>([&](int k) QUADRILLE_INLINE {
        f(dim == 3 ? Node{c, i, j, k} : Node{c, i, k, 0}, values[k * Shape::slab_lines]);
      });
    });
  }

  /// Gives access to the scratch memory.
  /// @return The team, and this cell's two scratch views. Each view has an entry for every node.
  QUADRILLE_FUNCTION const SharedData<T> &shared() const { return cell_.shared; }
  /// Locates a node in the views of shared().
  /// @param node The node.
  /// @return Its index in either view.
  QUADRILLE_FUNCTION static int place(const Node &node) {
    return node.component * Shape::component_stride + node.i + node.j * Shape::y_stride +
           node.k * Shape::z_stride;
  }
  /// Synchronizes the team. Call it between a write to scratch memory and another thread's access to the same
  /// entry, including the accesses of the other steps.
  QUADRILLE_FUNCTION void barrier() const { cell_.barrier(); }

private:
  QUADRILLE_FUNCTION void continue_loading() {
    if (!loaded_)
      geometry_.continue_loading();
    loaded_ = true;
  }

  detail::CellContext<Shape> &cell_;
  detail::CellGeometry<Shape, Form> geometry_;
  detail::CellCoefficients<Shape, Form::n_coefficients, Form::n_state, Form::written != 0> coefficients_;
  bool loaded_ = false;
};

} // namespace quadrille
