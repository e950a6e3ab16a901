#include <quadrille/solvers/multigrid/hierarchy.h>

#include "cycle.h"
#include "default_coarse_solver.h"
#include "level_setup.h"
#include "user_components.h"

#include <quadrille/solvers/detail/chebyshev_smoother.h>

#include <algorithm>

namespace quadrille::detail {
namespace multigrid {
namespace {

/// The coefficients of a level, in the form that CoefficientTransfer coarsens.
struct LevelCoefficients {
  Coefficients of_cells;
  /// For each coefficient of each boundary term, its face means; see BoundaryTransfer.
  std::vector<std::vector<Coefficients>> boundary_face_means;
};

/// Collective.
LevelCoefficients collect_coefficients(const OperatorDescriptor &finest, const LevelSetup &setup) {
  LevelCoefficients result{finest.coefficients, {}};
  auto boundary_term = setup.boundary_terms.begin();
  for (const FaceTerm &term : finest.terms) {
    if (term.faces->n_sides() == 2)
      continue;
    std::vector<Coefficients> &face_means = result.boundary_face_means.emplace_back();
    for (const Coefficient &coefficient : term.coefficients)
      face_means.push_back(boundary_term->transfer.convert_to_face_means(coefficient));
    ++boundary_term;
  }
  return result;
}

/// Collective. Transfers the coefficients to the level or subdomain that `setup` describes.
LevelCoefficients coarsen_coefficients(const LevelCoefficients &fine, const LevelSetup &setup) {
  const CoefficientTransfer &transfer = setup.coefficient_transfer.value();
  LevelCoefficients coarse{transfer.coarsen(fine.of_cells), {}};
  for (const std::vector<Coefficients> &fine_term : fine.boundary_face_means) {
    std::vector<Coefficients> &coarse_term = coarse.boundary_face_means.emplace_back();
    for (const Coefficients &face_means : fine_term)
      coarse_term.push_back(transfer.coarsen(face_means));
  }
  return coarse;
}

/// Collective. The operator of a coarse level or subdomain.
OperatorDescriptor make_level_descriptor(const LevelCoefficients &coefficients, const LevelSetup &setup) {
  OperatorDescriptor descriptor{setup.space, setup.physics, coefficients.of_cells};
  for (std::size_t k = 0; k < setup.boundary_terms.size(); ++k) {
    const auto &[transfer, physics] = setup.boundary_terms[k];
    FaceTerm &term = descriptor.terms.emplace_back(FaceTerm{transfer.get_face_set(), physics, {}});
    for (const Coefficients &face_means : coefficients.boundary_face_means[k])
      term.coefficients.push_back(transfer.convert_to_face_coefficient(face_means));
  }
  return descriptor;
}

/// A level with the present coefficients.
struct LevelData {
  const LevelSetup *setup;
  OperatorDescriptor descriptor;
  Vector<double> diagonal;
  std::optional<OperatorDescriptor> subdomain = {};
};

std::vector<LevelData> compute_levels(const OperatorDescriptor &finest, const std::vector<LevelSetup> &setups,
                                      Vector<double> finest_diagonal) {
  std::optional coefficients = collect_coefficients(finest, setups[0]);
  std::vector<LevelData> levels;
  for (const LevelSetup &setup : setups) {
    if (setup.coefficient_transfer) {
      coefficients.emplace(coarsen_coefficients(*coefficients, setup));
      const OperatorDescriptor descriptor = make_level_descriptor(*coefficients, setup);
      levels.push_back({&setup, descriptor, descriptor.make_operator<double>().diagonal()});
    } else {
      levels.push_back({&setup, finest, std::exchange(finest_diagonal, {})});
    }
    if (setup.subdomain)
      levels.back().subdomain =
          make_level_descriptor(coarsen_coefficients(*coefficients, *setup.subdomain), *setup.subdomain);
  }
  return levels;
}

/// The tables and the iterates must lie in the range of float. Float also loses the small energy of the rigid
/// motion of a stiff inclusion, once coefficients differ by about 10^4. At degree 1 the diagonal shows that
/// contrast.
bool is_float_sufficient(const LevelData &level) {
  const OperatorDescriptor &descriptor = level.descriptor;
  const auto [lower, upper] = compute_unconstrained_range(*descriptor.space, level.diagonal);
  if (!descriptor.physics.apply_float || lower < 1e-15 || upper > 1e15 ||
      (descriptor.space->get_element().degree == 1 && upper > 5e3 * lower))
    return false;
  try {
    descriptor.make_operator<float>();
    return true;
  } catch (const Error &) {
    return false;
  }
}

/// `on_subdomain` is null unless the level has stretched cells that are smoothed separately.
template <typename Number>
struct LevelSmoothers {
  std::shared_ptr<LevelSmoother<Number>> on_level, on_subdomain;
};

/// The smoothers of each level but the coarsest. Releases the diagonals of those levels.
template <typename Number>
std::vector<LevelSmoothers<Number>> make_smoothers(std::vector<LevelData> &levels,
                                                   const MultigridOptions &options) {
  std::vector<LevelSmoothers<Number>> smoothers(levels.size() - 1);
  for (std::size_t k = 0; k < smoothers.size(); ++k) {
    LevelData &level = levels[k];
    if (options.make_smoother.has_precision<Number>()) {
      level.diagonal = Vector<double>();
      smoothers[k].on_level = make_user_smoother(level.descriptor.make_operator<Number>(), options);
      continue;
    }
    Vector<Number> diagonal;
    level.descriptor.space->get_communicator().collectively(
        [&] { diagonal = std::exchange(level.diagonal, {}); });
    smoothers[k].on_level = std::make_shared<ChebyshevSmoother<Number>>(
        level.descriptor.make_operator<Number>(), std::move(diagonal), level.setup->smoothing);
    if (level.subdomain) {
      const Operator<Number> A = level.subdomain->make_operator<Number>();
      smoothers[k].on_subdomain =
          std::make_shared<ChebyshevSmoother<Number>>(A, A.diagonal(), level.setup->subdomain->smoothing);
    }
  }
  return smoothers;
}

/// The smoothers in double. A Chebyshev smoother keeps its polynomial, and needs no new diagonal or
/// eigenvalue estimate.
std::vector<LevelSmoothers<double>>
convert_to_double(const std::vector<LevelData> &levels,
                  const std::vector<LevelSmoothers<float>> &float_smoothers,
                  const MultigridOptions &options) {
  const auto convert = [&](const OperatorDescriptor &descriptor,
                           const LevelSmoother<float> &smoother) -> std::shared_ptr<LevelSmoother<double>> {
    if (const auto *chebyshev = dynamic_cast<const ChebyshevSmoother<float> *>(&smoother))
      return std::make_shared<ChebyshevSmoother<double>>(descriptor.make_operator<double>(), *chebyshev);
    return make_user_smoother(descriptor.make_operator<double>(), options);
  };
  std::vector<LevelSmoothers<double>> smoothers(float_smoothers.size());
  for (std::size_t k = 0; k < smoothers.size(); ++k) {
    smoothers[k].on_level = convert(levels[k].descriptor, *float_smoothers[k].on_level);
    if (levels[k].subdomain)
      smoothers[k].on_subdomain = convert(*levels[k].subdomain, *float_smoothers[k].on_subdomain);
  }
  return smoothers;
}

template <typename Outer, typename Number>
ApplyFunction<Outer> make_cycle(const std::vector<LevelData> &levels,
                                const std::vector<LevelSmoothers<Number>> &smoothers,
                                const std::shared_ptr<CoarseSolver> &coarse_solver) {
  Cycle<Number> cycle;
  for (std::size_t k = 0; k < smoothers.size(); ++k) {
    const LevelSetup &setup = *levels[k].setup;
    const std::shared_ptr<const Layout> &coarser_layout = levels[k + 1].descriptor.space->layout();
    std::unique_ptr<Transfer<Number>> to_coarser, to_subdomain;
    coarser_layout->get_communicator().collectively([&] {
      to_coarser = std::make_unique<CellTransfer<Number>>(setup.interpolation);
      if (setup.subdomain)
        to_subdomain = std::make_unique<SubsetTransfer<Number>>(setup.subdomain_dofs);
    });
    cycle.add_level(smoothers[k].on_level, std::move(to_coarser), coarser_layout);
    if (setup.subdomain)
      cycle.add_subdomain(smoothers[k].on_subdomain, std::move(to_subdomain),
                          setup.subdomain->space->layout());
  }
  return std::move(cycle).template make_action<Outer>(coarse_solver, levels[0].descriptor.space->layout());
}

/// Collective.
LevelSummary summarize_level(const LevelSetup &setup, const MultigridOptions &options) {
  const CellSpace &space = *setup.space;
  const bool has_chebyshev = setup.interpolation && !options.make_smoother.has_precision<double>();
  return {space.get_element().degree, space.get_communicator().sum(space.get_only_group().n_cells()),
          count_free_dofs(space), has_chebyshev ? setup.smoothing.degree : 0,
          setup.subdomain ? count_free_dofs(*setup.subdomain->space) : 0};
}

/// Collective. Appends the AMG levels, if there are any, to `summaries`.
std::shared_ptr<CoarseSolver> choose_coarse_solver(const std::vector<LevelData> &levels,
                                                   const MultigridOptions &options,
                                                   const HierarchyCallbacks &callbacks,
                                                   std::vector<LevelSummary> &summaries) {
  Operator<double> A = levels.back().descriptor.make_operator<double>();
  if (options.make_coarse_solver)
    return make_user_coarse_solver(std::move(A), options);
  double diagonal_scale = 0;
  if (levels.size() > 1) {
    const LevelData &finer = levels[levels.size() - 2];
    diagonal_scale = compute_unconstrained_range(*finer.descriptor.space, finer.diagonal).upper;
  }
  return make_default_coarse_solver(A, diagonal_scale, options.direct_size, callbacks, summaries);
}

} // namespace
} // namespace multigrid

template <typename Number>
Hierarchy<Number>::Hierarchy(const Operator<Number> &A, const MultigridOptions &options,
                             HierarchyCallbacks callbacks)
    : options_(options), callbacks_(std::move(callbacks)),
      tracker_({A.get_space(), A.get_physics().rebind(*A.get_space()), A.get_coefficients(), A.get_terms()}) {
  require(options.direct_size >= 1 && options.direct_size <= 20000, "Multigrid: direct_size is ",
          options.direct_size, ". Give a number from 1 to 20000.");
  require(
      !options.smoothing || !options.make_smoother.has_precision<double>(),
      "Multigrid: both smoothing and make_smoother are set. smoothing configures the default smoother, so "
      "set only one of them.");
  require(!A.get_space()->get_element().has_mixed_degrees(),
          "Multigrid: the components differ in degree. Precondition the blocks of a "
          "BlockOperator one by one, as StokesPreconditioner does.");
  const auto is_interior = [](const FaceTerm &term) { return term.faces->n_sides() == 2; };
  require(A.get_space()->get_element().n_discontinuous_components() == 0 ||
              std::ranges::any_of(A.get_terms(), is_interior),
          "Multigrid: the space is discontinuous, and no term couples its cells. Add one on "
          "interior_faces(), or use Chebyshev.");
  if (options.make_smoother.has_precision<double>() && !options.make_smoother.has_precision<float>())
    options_.allow_float = false;
  update();
}

template <typename Number>
void Hierarchy<Number>::refresh(bool force) {
  tracker_.refresh("Multigrid", [&](const OperatorDescriptor &finest) { build(finest); }, force);
}

template <typename Number>
void Hierarchy<Number>::apply(Vector<Number> &dst, const Vector<Number> &src, bool is_inexact) {
  refresh(false);
  if (is_inexact || !make_linear_cycle_)
    return inexact_cycle_(dst, src);
  if (!linear_cycle_)
    linear_cycle_ = make_linear_cycle_();
  linear_cycle_(dst, src);
}

template <typename Number>
void Hierarchy<Number>::build(const OperatorDescriptor &finest) {
  using namespace multigrid;
  // A diagonal without an inverse is rejected before the levels are built.
  Vector<double> diagonal = finest.make_operator<double>().diagonal();
  static_cast<void>(Jacobi(diagonal));
  const std::uint64_t geometry_version = finest.space->get_geometry_version();
  const auto setups =
      setups_ && geometry_version == geometry_version_
          ? setups_
          : std::make_shared<const std::vector<LevelSetup>>(make_level_setups(finest, options_, callbacks_));
  std::vector<LevelData> levels = compute_levels(finest, *setups, std::move(diagonal));
  std::vector<LevelSummary> summaries;
  for (const LevelSetup &setup : *setups)
    summaries.push_back(summarize_level(setup, options_));
  const bool is_in_float =
      options_.allow_float && levels.size() > 1 && std::ranges::all_of(levels, is_float_sufficient);
  const std::shared_ptr<CoarseSolver> coarse_solver =
      choose_coarse_solver(levels, options_, callbacks_, summaries);

  std::function<ApplyFunction<Number>()> make_linear_cycle;
  if (is_in_float) {
    auto smoothers = make_smoothers<float>(levels, options_);
    inexact_cycle_ = make_cycle<Number>(levels, smoothers, coarse_solver);
    // `setups` is captured because `levels` points into it.
    if constexpr (std::is_same_v<Number, double>)
      make_linear_cycle = [setups, levels = std::move(levels), smoothers = std::move(smoothers),
                           coarse_solver, options = options_] {
        return make_cycle<double>(levels, convert_to_double(levels, smoothers, options), coarse_solver);
      };
  } else {
    inexact_cycle_ = make_cycle<Number>(levels, make_smoothers<double>(levels, options_), coarse_solver);
  }
  make_linear_cycle_ = std::move(make_linear_cycle);
  linear_cycle_ = nullptr;
  setups_ = setups;
  geometry_version_ = geometry_version;
  summaries_ = std::move(summaries);
  is_in_float_ = is_in_float;
}

template class Hierarchy<float>;
template class Hierarchy<double>;

} // namespace quadrille::detail
