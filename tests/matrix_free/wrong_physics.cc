// This must fail to compile, with the static assertion that gives the order of the parameters.
#include <quadrille/matrix_free/form/signature.h>

struct GradientBeforeValue {
  template <typename T, int dim>
  auto operator()(quadrille::Gradient<T, dim> grad_u, quadrille::Value<T> u) const {
    return quadrille::times_gradient(u * grad_u);
  }
};

static_assert(quadrille::detail::Signature<GradientBeforeValue, 3, 1>::tests_gradient);
