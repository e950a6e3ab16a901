// The face kernel of a physics. It treats a face as a cell of dimension dim - 1 whose components are the
// parts of the traces, and so reuses the steps of the cell kernel.
#pragma once

#include <quadrille/matrix_free/kernel/cell_loop.h>
#include <quadrille/matrix_free/kernel/face_jacobians.h>
#include <quadrille/matrix_free/kernel/lanes.h>
#include <quadrille/matrix_free/kernel/points.h>
#include <quadrille/matrix_free/kernel/sum_factorization.h>

namespace quadrille::detail {

/// A thread holds one line of each field and, with gradients, about 50 values for geometry and physics.
/// Measured on an H200 with the interior penalty physics, where a third warp per scheduler outweighs a few
/// register spills.
template <int dim, int points, int n_fields, int number_bytes, bool gradients>
struct TunedForFaces {
  static constexpr int n_values =
      gradients ? n_fields * points * 3 / 2 + 14 * dim + 10 : n_fields * (points + 4) + 24;
  static constexpr int faces = dim == 2 ? 64 : points <= 3 ? 32 : points <= 6 ? 16 : points == 7 ? 9 : 8;
  static constexpr int registers = std::max(64, n_values *number_bytes / 4 + 16);
  static constexpr Tuning value = {
      1, faces,
      registers <= 128   ? registers
      : registers <= 196 ? 168
                         : 255,
      on_gpu ? BankLayout{1 - points % 2, 0, points, points % 4 == 0 || points > 7 ? 0 : 2} : BankLayout{}};
};

/// The shape of a face kernel with n components on each of `sides` sides.
template <int dim, int degree, int points, bool collocated, int n, typename Number, int sides, bool gradients,
          int n_fields = n * sides * n_trace_parts(gradients),
          typename Tuned = TunedForFaces<dim, points, n_fields, sizeof(Number), gradients>>
struct FaceShape : KernelShape<dim - 1, degree, points, collocated, n_fields, Number, Tuned> {
  static constexpr int n_sides = sides, n_parts = n_trace_parts(gradients),
                       fields_per_component = sides * n_parts;
  static constexpr int block = faces_per_block, gather_scratch_size = 0;
  static constexpr bool uses_block_gather = false;
  static constexpr bool has_gradient(int field) { return field % n_parts == 0; }

  /// The field that holds the values of a component of PointData, in which the inside's components come
  /// first. With gradients, the following field holds the outward derivatives.
  static constexpr int get_field(int component) { return (component % n * sides + component / n) * n_parts; }
};

/// Updates the traces in place: 16 B per entry in double, plus geometry. For an expression, it writes the
/// value times the surface element at each point to the output vector.
template <typename Physics, typename Form>
struct ApplyOnFace {
  static constexpr int n_coefficients = Form::n_coefficients - Form::n_face_scalars;
  template <typename Shape>
  using FaceCoefficients = CellCoefficients<Shape, n_coefficients, 0, Form::written != 0>;
  Physics physics;

  template <typename Shape>
  QUADRILLE_FUNCTION void operator()(CellContext<Shape> &face) const {
    const FaceJacobians<Shape> geometry(face);
    if constexpr (Form::reads_value || Form::reads_gradient) {
      copy_traces<true>(face, face.arguments.src.vector);
      evaluate<Form::reads_gradient>(face);
    }
    face.barrier();
    const FaceCoefficients<Shape> coefficients(face);
    face.for_each_slab([&](const Slab &slab)
                           QUADRILLE_INLINE { process_slab(face, slab, geometry, coefficients); });
    if constexpr ((Form::tests_value || Form::tests_gradient) && !Form::is_expression) {
      integrate<Form::tests_gradient>(face);
      if (face.active)
        copy_traces<false>(face, face.arguments.dst.vector);
    }
  }

private:
  /// Copies the traces from memory into the slabs if `is_load`, and otherwise from the slabs to memory.
  template <bool is_load, typename Shape, typename Entry>
  QUADRILLE_FUNCTION static void copy_traces(CellContext<Shape> &face, Entry *traces) {
    constexpr int nodes = Shape::nodes, layer = power(nodes, Shape::dim), width = layer / nodes;
    constexpr int parts = Shape::n_parts, per_component = parts * layer;
    const int length = face.arguments.n_components * per_component;
    traces += std::int64_t{face.index} * Shape::n_sides * length + face.component * per_component;
    unroll_on_gpu<Shape::n_components / parts>([&](int trace) QUADRILLE_INLINE {
      Entry *trace_values =
          traces + (trace % Shape::n_sides * length + trace / Shape::n_sides * per_component);
#if QUADRILLE_GPU
      using NodeParts = TraceNode<typename Shape::Number, parts>;
      face.for_each_slab([&](const Slab &slab) QUADRILLE_INLINE {
        auto *fields = &face.values[slab][trace * parts];
        if (face.has_nodes(slab))
          unroll_loop<nodes>([&](int k) QUADRILLE_INLINE {
            if constexpr (is_load) {
              const NodeParts node = reinterpret_cast<const NodeParts *>(trace_values)[slab.i + k * width];
              unroll_loop<parts>([&](int part) QUADRILLE_INLINE { fields[part][k] = node.parts[part]; });
            } else {
              NodeParts node;
              unroll_loop<parts>([&](int part) QUADRILLE_INLINE { node.parts[part] = fields[part][k]; });
              reinterpret_cast<NodeParts *>(trace_values)[slab.i + k * width] = node;
            }
          });
      });
#else
      const auto get_lane_array = [&](int lane) QUADRILLE_INLINE {
        return trace_values + lane * Shape::n_sides * length;
      };
      const auto get_pack = [&](unsigned k) QUADRILLE_INLINE -> typename Shape::T & {
        return face.values.items[k / parts % width][trace * parts + k % parts][k / parts / width];
      };
      if constexpr (is_load)
        read_lanes<per_component, typename Shape::Number>(get_lane_array, get_pack);
      else
        write_lanes<per_component, typename Shape::Number>(get_lane_array, get_pack);
#endif
    });
  }

  /// Sets the normal and the inverse length of `face`, and returns the surface element.
  template <typename T, int dim, int n_sides>
  QUADRILLE_FUNCTION static T compute_face_geometry(const Tensor<Metric<T, dim>, n_sides> &metrics,
                                                    const T &handedness, Face<T, dim> &face) {
    const Tensor<T, dim> &outward = metrics[0].cofactors[dim - 1];
    const T square = dot(outward, outward), inverse = reciprocal_sqrt(square), area = square * inverse;
    face.normal = handedness * inverse * outward;
    face.inverse_length = handedness * area * reciprocal(metrics[0].determinant);
    if constexpr (n_sides == 2)
      face.inverse_length = T(0.5F) * (face.inverse_length - dot(face.normal, metrics[1].cofactors[dim - 1]) *
                                                                 reciprocal(metrics[1].determinant));
    return area;
  }

  template <typename Shape>
  QUADRILLE_FUNCTION void process_slab(CellContext<Shape> &face, const Slab &slab,
                                       const FaceJacobians<Shape> &geometry,
                                       const FaceCoefficients<Shape> &coefficients) const {
    using T = typename Shape::T;
    constexpr int dim = Shape::dim + 1, points = Shape::points, n = Shape::n_components / Shape::n_parts;
    constexpr int per_side = n / Shape::n_sides;
    auto &slab_values = face.values[slab];
    [[maybe_unused]] T line_gradient[n][points], *scratch_gradient = face.shared.gradients.data();
    if constexpr (Form::reads_gradient)
      unroll_loop<n>([&](int c) QUADRILLE_INLINE {
        face.matrices.differentiate.apply(slab_values[Shape::get_field(c)], 1, line_gradient[c], 1);
      });

    auto get_metrics = geometry.make_line_metrics(slab);
    typename FaceJacobians<Shape>::Metrics metrics{};
    Face<T, dim> face_point{};
    const T handedness = geometry.get_handedness();
    T area(0), scalars[Form::n_coefficients], inverses[Shape::n_sides] = {};
    unroll_on_gpu<points>([&](int k) QUADRILLE_INLINE {
      // A GPU recomputes these on affine faces too, since it has no registers to cache them.
      if (on_gpu || k == 0 || !geometry.is_affine()) {
        metrics = get_metrics(k);
        area = compute_face_geometry(metrics, handedness, face_point);
        unroll_loop<Shape::n_sides>(
            [&](int side) QUADRILLE_INLINE { inverses[side] = reciprocal(metrics[side].determinant); });
      }
      PointData<T, dim, n> in, out;
      unroll_loop<n>([&](int c) QUADRILLE_INLINE {
        const int field = Shape::get_field(c);
        if constexpr (Form::reads_value)
          in.value[c] = slab_values[field][k];
        if constexpr (Form::reads_gradient)
          in.gradient[c] = inverses[c / per_side] *
                           dot(Tensor<T, dim>::from([&](int d) QUADRILLE_INLINE {
                                 return d == dim - 1 ? slab_values[field + 1][k]
                                        : d == dim - 2
                                            ? line_gradient[c][k]
                                            : scratch_gradient[face.get_scratch_offset(slab, field, k)];
                               }),
                               metrics[c / per_side].cofactors);
      });

      const int point = slab.index + k * Shape::n_slabs;
      unroll_loop<dim>([&](int d) QUADRILLE_INLINE { scalars[d] = face_point.normal[d]; });
      scalars[dim] = face_point.inverse_length;
      coefficients.read_values(point, scalars + Form::n_face_scalars);
      Form::call(physics, in, scalars, out);
      unroll_loop<n_coefficients>([&](int c) QUADRILLE_INLINE {
        if ((Form::written >> c & 1) != 0)
          coefficients.write_value(c, point, scalars[Form::n_face_scalars + c]);
      });

      if constexpr (Form::is_expression) {
        if (face.active)
          write_pack(face.arguments.dst.vector +
                         get_cell_offset(face.index, points * Shape::n_slabs, Shape::block) +
                         point * Shape::block,
                     area * out.value[0]);
      } else {
        unroll_loop<n>([&](int c) QUADRILLE_INLINE {
          const int field = Shape::get_field(c);
          slab_values[field][k] = Form::tests_value ? area * out.value[c] : T(0);
          if constexpr (Form::tests_gradient) {
            Tensor<T, dim> flux =
                area * inverses[c / per_side] * metrics[c / per_side].compute_flux(out.gradient[c]);
            if constexpr (dim == 3)
              scratch_gradient[face.get_scratch_offset(slab, field, k)] = flux[0];
            line_gradient[c][k] = flux[dim - 2];
            slab_values[field + 1][k] = flux[dim - 1];
          } else if constexpr (Shape::n_parts == 2) {
            slab_values[field + 1][k] = T(0);
          }
        });
      }
    });
    if constexpr (Form::tests_gradient)
      unroll_loop<n>([&](int c) QUADRILLE_INLINE {
        face.matrices.integrate_derivative.template apply<true>(line_gradient[c], 1,
                                                                slab_values[Shape::get_field(c)], 1);
      });
  }
};

template <typename Shape, typename Physics, typename Form>
void launch_on_faces(const Physics &physics, const LaunchArguments<typename Shape::Number> &arguments) {
  for_each_cell<Shape>("quadrille: faces", arguments, ApplyOnFace<Physics, Form>{physics});
}

} // namespace quadrille::detail
