#include <quadrille/matrix_free/form/kernel_list.h>

#include <quadrille/base/error.h>

#include <algorithm>
#include <set>

namespace quadrille::detail {

int choose_kernel(std::span<const KernelKey> keys, const KernelKey &requested, Rule rule, bool componentwise,
                  int dim, const std::string &physics, const std::string &precision) {
  bool too_large = false;
  for (const int n : {requested.n_components, componentwise ? 1 : requested.n_components})
    for (std::size_t k = 0; k < keys.size(); ++k)
      if (keys[k].degree == requested.degree && keys[k].points == requested.points &&
          keys[k].collocated == requested.collocated && keys[k].n_components == n) {
        if (keys[k].fits_device)
          return static_cast<int>(k);
        too_large = true;
      }
  require(!too_large, "a cell of degree ", requested.degree, " with ", requested.n_components,
          " components and ", requested.points,
          " points in each direction needs more than the 48 KiB of scratch memory that a GPU team has. Lower "
          "the degree or the number of points.");

  const auto throw_not_compiled = [&](const auto &what, const char *setting, const auto &value) {
    fail(what, " is not compiled in for ", physics, ". Add ", value, " to ", setting,
         " in its quadrille_add_physics() or, for a ready-made physics, to QUADRILLE_", setting,
         " when configuring.");
  };
  if (keys.empty() && precision == "float")
    throw_not_compiled("float", "PRECISIONS", precision);
  if (keys.empty())
    throw_not_compiled("dimension " + std::to_string(dim), "DIMENSIONS", dim);

  std::set<int> degrees, components;
  for (const KernelKey &key : keys) {
    degrees.insert(key.degree);
    components.insert(key.n_components);
  }
  const auto join = [](const std::set<int> &values) {
    std::string text;
    for (const int value : values)
      text += (text.empty() ? "" : ", ") + std::to_string(value);
    return text;
  };
  if (!degrees.contains(requested.degree))
    throw_not_compiled("degree " + std::to_string(requested.degree) + " (have " + join(degrees) + ")",
                       "DEGREES", requested.degree);
  require(components.contains(requested.n_components) || (componentwise && components.contains(1)), physics,
          " is compiled for ", join(components), " components, and the space has ", requested.n_components,
          ". Use a matching element, or add to COMPONENTS in its quadrille_add_physics().");
  if (requested.points == n_points_1d(requested.degree, rule) &&
      requested.collocated == (rule == Rule::lobatto))
    throw_not_compiled(std::string("the rule ") + get_name(rule), "RULES", get_name(rule));
  fail("a rule of ", requested.points, " points at degree ", requested.degree, " is not compiled in for ",
       physics, ". Add ", requested.points,
       " to POINTS in its quadrille_add_physics(). For a ready-made physics, derive a type of your own and "
       "compile that.");
}

} // namespace quadrille::detail
