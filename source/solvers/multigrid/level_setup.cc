#include "level_setup.h"

#include "stretched_cells.h"

namespace quadrille::detail::multigrid {
namespace {

/// Binds a physics of the finest level to a coarser space.
BoundPhysics bind_coarse(const BoundPhysics &physics, const CellSpace &finest, const CellSpace &space) {
  try {
    return physics.rebind(space);
  } catch (const Error &error) {
    std::string degrees;
    for (int degree = finest.get_element().degree; degree > 1;)
      degrees += " " + std::to_string(degree = get_coarser_degree(degree));
    fail(error.what(), " Multigrid needs the gauss rule at each of the degrees",
         degrees.empty() ? " 1" : degrees, ", which the keyword MULTIGRID adds.");
  }
}

class LevelSetupBuilder {
public:
  LevelSetupBuilder(const OperatorDescriptor &finest, const MultigridOptions &options,
                    const HierarchyCallbacks &callbacks)
      : communicator_(finest.space->get_communicator()), options_(options), callbacks_(callbacks) {
    LevelSetup &setup = setups_.emplace_back(LevelSetup{finest.space, finest.physics});
    for (const FaceTerm &term : finest.terms)
      if (term.faces->n_sides() == 1) {
        setup.boundary_terms.push_back({BoundaryTransfer(term.faces), term.physics});
        setup.boundary_terms.back().transfer.append_face_means(1, boundary_masks_);
      } else if (interior_faces_ == nullptr) {
        interior_faces_ = term.faces.get();
      }
    communicator_.collectively([&] { fine_ = Level(finest.space); });
  }

  std::vector<LevelSetup> build() && {
    if (interior_faces_ != nullptr) {
      setups_[0].smoothing =
          options_.smoothing.value_or(choose_smoothing(fine_, measure_stretch(fine_)).without_subdomain);
      std::vector<InterpolationGroup> groups(1);
      Level coarse = make_continuous_level(fine_, *interior_faces_, callbacks_, groups[0]);
      append_level(std::move(coarse), {false, {}, std::move(fine_.table_indices)}, groups);
    }
    while ((fine_.space->get_element().degree > 1 || count_free_dofs(*fine_.space) > options_.direct_size) &&
           coarsen()) {
    }
    return std::move(setups_);
  }

private:
  /// Appends a level by p-coarsening or, at degree 1, by h-coarsening. Returns false if there is none.
  bool coarsen() {
    const int dim = fine_.space->get_dim();
    const bool is_p_coarsening = fine_.space->get_element().degree > 1;
    std::optional<DofIndexMap> index_map;
    communicator_.collectively([&] { index_map.emplace(*fine_.space); });
    set_up_smoothing(index_map.value());
    communicator_.collectively([&] { switch_to_coarser_basis(fine_.cells, dim, callbacks_); });
    std::optional<Coarsening> coarsening =
        is_p_coarsening ? coarsen_degree(fine_) : coarsen_mesh(fine_, index_map.value());
    if (!coarsening)
      return false;
    const std::size_t n_first_group_elements =
        coarsening->groups[0].fine_dofs.size() / power(coarsening->groups[0].degree + 1, dim);
    Discretization discretization = coarsen_dofs(*fine_.space, index_map.value(), *coarsening);
    discretization.options = {Rule::gauss, discretization.options.reproducible};
    Level coarse;
    coarse.cells = std::move(coarsening->cells);
    try {
      coarse.create_space(std::move(discretization));
    } catch (const Error &) {
      // Without its children, a cell of a curved mesh may be inverted. AMG continues from the fine level.
      if (is_p_coarsening)
        throw;
      return false;
    }
    const auto first_group_end = coarse.cell_dofs.begin() +
                                 n_first_group_elements * power(coarse.space->get_element().degree + 1, dim);
    std::vector<InterpolationGroup> groups;
    std::move(coarsening->groups.begin(), coarsening->groups.end(), std::back_inserter(groups));
    groups[0].coarse_dofs.assign(coarse.cell_dofs.begin(), first_group_end);
    if (!is_p_coarsening)
      groups[1].coarse_dofs.assign(first_group_end, coarse.cell_dofs.end());
    append_level(std::move(coarse), coarsening->sources, groups);
    return true;
  }

  /// Chooses the Chebyshev polynomial of the last level, and its subdomain of stretched cells.
  void set_up_smoothing(const DofIndexMap &index_map) {
    if (options_.make_smoother.has_precision<double>())
      return;
    LevelSetup &setup = setups_.back();
    const std::vector<float> stretches = measure_stretch(fine_);
    const SmoothingChoice choice = choose_smoothing(fine_, stretches);
    setup.smoothing = options_.smoothing.value_or(choice.on_level);
    if (options_.smoothing || !choice.on_subdomain)
      return;
    CellSources sources;
    const Level subdomain = make_stretched_subdomain(fine_, index_map, stretches, choice.threshold, sources,
                                                     setup.subdomain_dofs);
    Coefficients boundary_masks = boundary_masks_;
    setup.subdomain = std::make_unique<LevelSetup>(make_setup(subdomain, sources, boundary_masks));
    setup.subdomain->smoothing = *choice.on_subdomain;
  }

  void append_level(Level &&coarse, const CellSources &sources, std::span<const InterpolationGroup> groups) {
    // Binding the physics comes first, because its error names the degrees that are not compiled.
    LevelSetup setup = make_setup(coarse, sources, boundary_masks_);
    communicator_.collectively([&] {
      setups_.back().interpolation =
          std::make_shared<InterpolationTables>(coarse.space, groups, setups_[0].physics);
    });
    setups_.push_back(std::move(setup));
    fine_ = std::move(coarse);
  }

  /// Also transfers `boundary_masks` from `fine_` to `level`.
  LevelSetup make_setup(const Level &level, const CellSources &sources, Coefficients &boundary_masks) const {
    const LevelSetup &finest = setups_[0];
    const auto bind = [&](const BoundPhysics &physics) {
      return bind_coarse(physics, *finest.space, *level.space);
    };
    LevelSetup setup{level.space, bind(finest.physics)};
    boundary_masks = setup.coefficient_transfer.emplace(fine_.space, level, sources).coarsen(boundary_masks);
    const std::size_t faces_per_cell = 2 * level.space->get_dim();
    for (std::size_t k = 0; k < finest.boundary_terms.size(); ++k)
      setup.boundary_terms.push_back({{level.space, {&boundary_masks[k * faces_per_cell], faces_per_cell}},
                                      bind(finest.boundary_terms[k].physics)});
    return setup;
  }

  const Communicator &communicator_;
  const MultigridOptions &options_;
  const HierarchyCallbacks &callbacks_;
  const FaceSet *interior_faces_ = nullptr;
  std::vector<LevelSetup> setups_;
  Level fine_; ///< The coarsest level so far.
  /// For each boundary term and face number, the fraction of that face of each cell of `fine_` that it
  /// covers.
  Coefficients boundary_masks_;
};

} // namespace

std::vector<LevelSetup> make_level_setups(const OperatorDescriptor &finest, const MultigridOptions &options,
                                          const HierarchyCallbacks &callbacks) {
  return LevelSetupBuilder(finest, options, callbacks).build();
}

} // namespace quadrille::detail::multigrid
