#include "describe.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>

namespace quadrille {

using namespace detail;

namespace {

bool are_close(const std::vector<double> &a, const std::vector<double> &b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double x, double y) { return std::abs(x - y) < 1e-14; });
}

bool is_symmetric_about_middle(const std::vector<double> &points) {
  std::vector<double> mirrored(points.size());
  std::transform(points.rbegin(), points.rend(), mirrored.begin(), [](double x) { return 1 - x; });
  return are_close(points, mirrored);
}

/// A basis without nodes.
Basis describe_rule(int degree, SpaceOptions rule) {
  if (const int n = n_points_1d(degree, rule.rule); rule.points.empty())
    rule = rule.is_collocated() ? with_rule(dealii::QGaussLobatto<1>(n)) : with_rule(dealii::QGauss<1>(n));
  const std::vector<double> &points = rule.points, &weights = rule.weights;
  require(static_cast<int>(points.size()) > degree, "a rule of ", points.size(),
          " points is too short for degree ", degree, ". Use at least ", degree + 1, ".");
  require(
      weights.size() == points.size() && is_symmetric_about_middle(points) &&
          are_close(weights, {weights.rbegin(), weights.rend()}) && std::ranges::count(weights, 0) == 0 &&
          std::adjacent_find(points.begin(), points.end(), std::greater_equal<>()) == points.end(),
      "the quadrature rule is not supported. It must be symmetric, with ascending points and no weight of "
      "zero.");
  return {{}, points, weights};
}

} // namespace

SpaceOptions with_rule(const dealii::Quadrature<1> &rule) {
  require(rule.size() > 0, "with_rule: the rule has no points.");
  SpaceOptions options;
  for (const auto &point : rule.get_points())
    options.points.push_back(point[0]);
  options.weights = rule.get_weights();
  return options;
}

template <int dim>
ElementDescription detail::describe_element(const dealii::FiniteElement<dim> &fe,
                                            const SpaceOptions &options) {
  const auto reject = [&](const char *reason) {
    fail(fe.get_name(), " is not supported: ", reason, ". Use FE_Q, FE_DGQ or an FESystem of those.");
  };
  if (!fe.is_primitive())
    reject("its components are coupled");
  Element result;
  result.cell = get_hypercube(dim);
  result.n_components = static_cast<int>(fe.n_components());
  result.degree = static_cast<int>(fe.degree);

  const int n_slots = result.degree + 1;
  std::vector<int> cell_dofs(result.n_components * power(n_slots, dim), no_dof);
  std::vector<std::vector<double>> nodes(result.n_components);
  for (int c = 0; c < result.n_components; ++c) {
    const dealii::FiniteElement<dim> *base = &fe.get_sub_fe(c, 1);
    // Newer versions of deal.II stop at a system of one component.
    while (dynamic_cast<const dealii::FESystem<dim> *>(base) != nullptr)
      base = &base->base_element(0);
    const bool discontinuous =
        dynamic_cast<const dealii::FE_DGQ<dim> *>(base) != nullptr && base->has_support_points();
    if (!discontinuous && dynamic_cast<const dealii::FE_Q<dim> *>(base) == nullptr)
      reject("it is no Lagrange element on quadrilaterals or hexahedra");
    if (base->degree == 0)
      reject("its degree is 0");
    result.discontinuous[c % result.discontinuous.size()] = discontinuous;
    const auto *scalar = static_cast<const dealii::FE_Poly<dim> *>(base);
    const std::vector<unsigned> order = scalar->get_poly_space_numbering_inverse();
    const int n = static_cast<int>(scalar->degree) + 1;
    for (int i = 0; i < n; ++i)
      nodes[c].push_back(scalar->unit_support_point(order[i])[0]);
    if (!is_symmetric_about_middle(nodes[c]))
      reject("its nodes are not symmetric");
    if (n == n_slots)
      result.basis.nodes = nodes[c];
    for (int node = 0; node < power(n, dim); ++node)
      cell_dofs[c * power(n_slots, dim) + get_cell_slot(node, n, n_slots)] =
          static_cast<int>(fe.component_to_system_index(c, order[node]));
  }

  Basis basis = describe_rule(result.degree, options);
  result.basis.points = basis.points;
  result.basis.weights = basis.weights;
  if (!std::ranges::all_of(nodes, [&](const auto &own) { return are_close(own, nodes[0]); }))
    for (const std::vector<double> &component_nodes : nodes) {
      basis.nodes = component_nodes;
      result.component_bases.push_back(basis);
    }
  require(!options.is_collocated() || (!result.has_mixed_degrees() && are_close(nodes[0], basis.points)),
          "the lobatto rule needs Gauss-Lobatto nodes of one degree, which ", fe.get_name(),
          " lacks. Use FE_Q(degree), or a Gauss rule.");
  return {result, cell_dofs};
}

template ElementDescription detail::describe_element(const dealii::FiniteElement<2> &, const SpaceOptions &);
template ElementDescription detail::describe_element(const dealii::FiniteElement<3> &, const SpaceOptions &);

} // namespace quadrille
