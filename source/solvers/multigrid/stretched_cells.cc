#include "stretched_cells.h"

#include <cmath>
#include <numeric>

namespace quadrille::detail::multigrid {
namespace {

template <int dim>
float compute_stretch(const CellMaps &maps, int cell) {
  Tensor<double, dim> monomials[power(2, dim)];
  compute_monomials<dim>(maps, cell, monomials);
  const auto jacobian =
      compute_multilinear_jacobian<dim>(monomials, Tensor<double, dim>::from([](int) { return 0.5; }));
  const auto norm = [](const Matrix<double, dim> &m) { return std::sqrt(double_dot(m, m)); };
  return static_cast<float>(norm(jacobian) * norm(cofactors(jacobian)) /
                            std::abs(dim * determinant(jacobian)));
}

/// `cube_smoothing` suits cells up to this stretch.
constexpr double mild_stretch = 1.5;
constexpr ChebyshevOptions cube_smoothing{6, 17};

/// The energy of oscillatory modes decreases with the square of the stretch. A polynomial gains nothing from
/// a range beyond the square of its degree.
ChebyshevOptions make_polynomial(double degree, double stretch) {
  const int steps = static_cast<int>(std::lround(std::min(degree, 60.)));
  return {steps, std::min(cube_smoothing.range * std::pow(stretch / mild_stretch, 2), 4. * steps * steps)};
}

/// Divides the additional work between the smoother and CG, which benefits if few eigenvalues are
/// small_cells.
ChebyshevOptions choose_polynomial(double stretch) {
  stretch = std::max(stretch, mild_stretch);
  return make_polynomial(cube_smoothing.degree * std::cbrt(stretch / mild_stretch), stretch);
}

} // namespace

std::vector<float> measure_stretch(const Level &level) {
  std::vector<float> stretches(level.cells.size());
  const auto stretch = level.space->get_dim() == 2 ? compute_stretch<2> : compute_stretch<3>;
  for (int cell = 0; cell < level.cells.size(); ++cell)
    stretches[cell] = stretch(level.cells.maps, cell);
  return stretches;
}

SmoothingChoice choose_smoothing(const Level &level, const std::vector<float> &stretches) {
  constexpr int n_bins = 64, bins_per_doubling = 4;
  const auto get_upper_bound = [](int bin) {
    return mild_stretch * std::exp2(double(bin) / bins_per_doubling);
  };
  std::vector<double> counts(n_bins);
  for (int cell = 0; cell < level.cells.size(); ++cell) {
    const double bin = stretches[cell] <= mild_stretch
                           ? 0
                           : std::ceil(bins_per_doubling * std::log2(stretches[cell] / mild_stretch));
    counts[bin < n_bins ? static_cast<int>(bin) : n_bins - 1] += level.cells.is_locally_owned(cell) ? 1 : 0;
  }
  level.space->get_communicator().sum(counts);
  const double total = std::accumulate(counts.begin(), counts.end(), 0.);
  int last_bin = n_bins - 1;
  while (last_bin > 0 && counts[last_bin] == 0)
    --last_bin;

  // The cost of a solve is about proportional to the stretch. A subdomain costs two more residuals, and
  // includes its neighbor cells. The model is rough, so a subdomain is used only if the predicted gain is
  // large.
  const double max_stretch = get_upper_bound(last_bin);
  double fraction_above = 0, typical_stretch = max_stretch, min_cost = 0.4 * max_stretch, threshold = 0;
  for (int bin = last_bin; bin >= 0; fraction_above += counts[bin--] / total) {
    typical_stretch = fraction_above <= 0.01 ? get_upper_bound(bin) : typical_stretch;
    if (const double cost = 1.2 * get_upper_bound(bin) + 2.5 * fraction_above * max_stretch;
        cost < min_cost) {
      min_cost = cost;
      threshold = get_upper_bound(bin);
    }
  }
  if (threshold == 0)
    return {choose_polynomial(typical_stretch), {}, 0, choose_polynomial(typical_stretch)};
  const ChebyshevOptions on_level = choose_polynomial(threshold);
  return {on_level, make_polynomial(on_level.degree * max_stretch / threshold, max_stretch), threshold,
          choose_polynomial(typical_stretch)};
}

Level make_stretched_subdomain(const Level &level, const DofIndexMap &index_map,
                               const std::vector<float> &stretches, double threshold, CellSources &sources,
                               std::vector<int> &level_dofs) {
  const CellSpace &space = *level.space;
  const Communicator &communicator = space.get_communicator();
  const LevelCells &all_cells = level.cells;
  const auto for_each_free_dof = [&](std::size_t cell, const auto &f) {
    std::for_each_n(&level.cell_dofs[cell * space.get_element().n_slots()], space.get_element().n_slots(),
                    [&](int dof) { index_map.for_each_free_dof(dof, f); });
  };
  DofMarkers markers(index_map);
  for (int cell = 0; cell < all_cells.size(); ++cell)
    if (stretches[cell] > threshold)
      for_each_free_dof(cell, [&](int dof) { markers[dof] = 1; });
  markers.synchronize_maximum();

  Coarsening selection{{all_cells.basis, {}, {}, {}}, {{{space.get_element().degree, {}}}}};
  std::vector<int> &dofs = selection.groups[0].fine_dofs;
  communicator.collectively([&] {
    std::vector<int> selected_cells;
    for (int cell = 0; cell < all_cells.size(); ++cell) {
      bool has_marked_dof = false;
      for_each_free_dof(cell, [&](int dof) { has_marked_dof = has_marked_dof || markers[dof] != 0; });
      if (!has_marked_dof)
        continue;
      selected_cells.push_back(cell);
      selection.cells.tree_indices.push_back(all_cells.tree_indices[cell]);
      selection.cells.ownership.push_back(all_cells.ownership[cell]);
      sources.table_indices.push_back(level.table_indices[cell]);
      std::copy_n(&level.cell_dofs[std::size_t(cell) * space.get_element().n_slots()],
                  space.get_element().n_slots(), std::back_inserter(dofs));
    }
    for (int &dof : dofs)
      dof = index_map.is_free(dof) && markers[dof] == 0 ? no_dof : dof;
    selection.cells.maps =
        select_cell_maps(all_cells.maps, selected_cells, space.get_dim(), space.get_element().n_points());
    interpolate_geometry(selection.cells, all_cells.basis, space.get_dim());
  });

  Level subdomain;
  Discretization discretization = coarsen_dofs(space, index_map, selection);
  subdomain.cells = std::move(selection.cells);
  subdomain.create_space(std::move(discretization));
  level_dofs.assign(subdomain.space->layout()->n_owned(), -1);
  const std::vector<std::uint32_t> &nodes = selection.groups[0].node_of_fine_dof;
  for (std::size_t i = 0; i < nodes.size(); ++i)
    if (nodes[i] != InterpolationGroup::no_node)
      level_dofs[subdomain.cell_dofs[nodes[i]]] = static_cast<int>(i);
  return subdomain;
}

} // namespace quadrille::detail::multigrid
