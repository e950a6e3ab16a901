#include <quadrille/matrix_free/form/traced_physics.h>

#include <algorithm>

namespace quadrille::detail {
namespace {

/// For each side and component, the gradient and then the value.
using Tracers = std::vector<Tracer>;

bool have_equal_values(const Tracers &a, const Tracers &b) {
  return std::ranges::equal(a, b, {}, &Tracer::value, &Tracer::value);
}

/// Independent variables. The first entries do not depend on `count`.
Tracers make_variables(int count, unsigned terms, std::uint64_t seed) {
  Tracers variables(count);
  for (int k = 0; k < count; ++k)
    variables[k] = {Residue{static_cast<std::uint64_t>(k)}.hash(seed), {}, terms};
  return variables;
}

Tracer multiply_and_sum(const Tracers &a, const Tracers &b) {
  Tracer sum;
  for (std::size_t k = 0; k < a.size(); ++k)
    sum += a[k] * b[k];
  return sum;
}

class PhysicsAnalysis {
public:
  explicit PhysicsAnalysis(const TracedPhysics &physics)
      : physics_(physics), stride_(physics.dim + 1), size_(physics.n_sides * physics.n_components * stride_),
        coefficients_(make_variables(physics.n_coefficients, Tracer::coefficient, 1)),
        input_(make_variables(size_, Tracer::linear, 2)), result_(evaluate(input_)) {}

  ProbeResult compute_probe_result() const {
    const Tracers &out = result_.out;
    const bool is_nonlinear =
        std::ranges::any_of(out, [](const Tracer &x) { return (x.terms & Tracer::nonlinear) != 0; });
    const bool has_offset = std::ranges::any_of(out, &Tracer::has_offset);
    ProbeResult probe_result;
    probe_result.linear = !is_nonlinear && !has_offset;
    probe_result.affine = !is_nonlinear && has_offset;
    probe_result.symmetric = !is_nonlinear && !physics_.is_expression && is_symmetric();
    probe_result.isotropic = physics_.declared_isotropic && is_isotropic();
    probe_result.componentwise = physics_.declared_componentwise && is_componentwise();
    if (probe_result.componentwise) {
      const Tracers scalar_input = make_variables(physics_.n_sides * stride_, Tracer::linear, 3);
      const Tracers weights = make_variables(physics_.n_sides * stride_, Tracer::coefficient, 4);
      probe_result.component_hash = multiply_and_sum(weights, evaluate_scalar(scalar_input)).value.integer;
    }
    return probe_result;
  }

private:
  struct Result {
    Tracers out, coefficients;
  };

  Result evaluate(const Tracers &in) const {
    Result result{Tracers(size_), coefficients_};
    physics_.call(physics_.physics, in.data(), result.coefficients.data(), result.out.data());
    return result;
  }

  /// Whether y·Ax = x·Ay for the linear part A of an affine physics.
  bool is_symmetric() const {
    const Tracers &x = input_, y = make_variables(size_, Tracer::linear, 5);
    const Tracers offset = evaluate(Tracers(size_)).out;
    return (multiply_and_sum(y, result_.out) - multiply_and_sum(y, offset)).value ==
           (multiply_and_sum(x, evaluate(y).out) - multiply_and_sum(x, offset)).value;
  }

  /// Rotations in the planes of neighboring directions generate all others. Written coefficients must be
  /// invariant, since the kernel passes the gradients in a rotated frame.
  bool is_isotropic() const {
    const Tracer tangent = make_variables(1, Tracer::coefficient, 6)[0]; // Of half the angle.
    const Tracer scale = 1 / (1 + tangent * tangent);
    const Tracer cosine = (1 - tangent * tangent) * scale, sine = 2 * tangent * scale;
    for (int d = 0; d + 1 < physics_.dim; ++d) {
      const auto rotate = [&](const Tracers &data) {
        Tracers rotated = data;
        for (int k = d; k < size_; k += stride_) {
          rotated[k] = cosine * data[k] - sine * data[k + 1];
          rotated[k + 1] = sine * data[k] + cosine * data[k + 1];
        }
        return rotated;
      };
      const Result result = evaluate(rotate(input_));
      if (!have_equal_values(result.out, rotate(result_.out)) ||
          !have_equal_values(result.coefficients, result_.coefficients))
        return false;
    }
    return true;
  }

  /// The index among all components of entry k of one component, which has the entries of each side.
  int get_index(int component, int k) const {
    return (k / stride_ * physics_.n_components + component) * stride_ + k % stride_;
  }

  /// The physics of one component, if it is componentwise: the mean result if all have the same input.
  Tracers evaluate_scalar(const Tracers &scalar_input) const {
    const int scalar_size = physics_.n_sides * stride_;
    Tracers in(size_), mean(scalar_size);
    for (int c = 0; c < physics_.n_components; ++c)
      for (int k = 0; k < scalar_size; ++k)
        in[get_index(c, k)] = scalar_input[k];
    const Tracers out = evaluate(in).out;
    const Tracer weight = Tracer(1) / physics_.n_components;
    for (int c = 0; c < physics_.n_components; ++c)
      for (int k = 0; k < scalar_size; ++k)
        mean[k] += weight * out[get_index(c, k)];
    return mean;
  }

  /// An expression is the sum over the components, and is stored in the first.
  bool is_componentwise() const {
    const int scalar_size = physics_.n_sides * stride_;
    Tracers expected(size_), scalar_input(scalar_size);
    for (int c = 0; c < physics_.n_components; ++c) {
      for (int k = 0; k < scalar_size; ++k)
        scalar_input[k] = input_[get_index(c, k)];
      const Tracers scalar_output = evaluate_scalar(scalar_input);
      for (int k = 0; k < scalar_size; ++k)
        expected[get_index(physics_.is_expression ? 0 : c, k)] += scalar_output[k];
    }
    return have_equal_values(result_.out, expected);
  }

  TracedPhysics physics_;
  int stride_, size_;
  Tracers coefficients_, input_;
  Result result_;
};

} // namespace

ProbeResult analyze_physics(const TracedPhysics &physics) {
  return PhysicsAnalysis(physics).compute_probe_result();
}

} // namespace quadrille::detail
