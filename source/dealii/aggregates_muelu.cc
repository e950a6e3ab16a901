#include "aggregates.h"

#include <deal.II/base/kokkos.h>

#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_DefaultMpiComm.hpp>

namespace quadrille::detail {
namespace {

using CrsMatrix = Tpetra::CrsMatrix<double>;
using Index = CrsMatrix::global_ordinal_type;

using LevelMatrix = Teuchos::RCP<Xpetra::Matrix<double, int, Index, CrsMatrix::node_type>>;

Triplets<double> read_rows(const LevelMatrix &matrix) {
  Triplets<double> rows{static_cast<GlobalIndex>(matrix->getRangeMap()->getGlobalNumElements()),
                        static_cast<GlobalIndex>(matrix->getDomainMap()->getGlobalNumElements()),
                        {},
                        {}};
  rows.reserve(matrix->getLocalNumEntries());
  const auto row_map = matrix->getRowMap(), column_map = matrix->getColMap();
  Teuchos::ArrayView<const int> columns;
  Teuchos::ArrayView<const double> values;
  for (int row = 0; row < static_cast<int>(matrix->getLocalNumRows()); ++row) {
    matrix->getLocalRowView(row, columns, values);
    for (int k = 0; k < columns.size(); ++k)
      rows.add(row_map->getGlobalElement(row), column_map->getGlobalElement(columns[k]), values[k]);
  }
  return rows;
}

} // namespace

std::vector<AlgebraicLevel> make_aggregation_levels(const Layout &layout, const Triplets<double> &entries,
                                                    std::span<const int> components, int n_components,
                                                    int coarse_size) {
  dealii::internal::ensure_kokkos_initialized();
  const std::size_t n_owned = layout.n_owned();
  const auto rows = Teuchos::make_rcp<const CrsMatrix::map_type>(
      layout.size(), n_owned, 0,
      Teuchos::make_rcp<const Teuchos::MpiComm<int>>(layout.get_communicator().handle()));
  const std::vector<std::size_t> lengths = compute_row_lengths<std::size_t>(layout, entries);
  const auto matrix = Teuchos::make_rcp<CrsMatrix>(rows, Teuchos::arrayView(lengths.data(), n_owned));
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const auto column = static_cast<Index>(entries.coordinates.columns[k]);
    matrix->insertGlobalValues(static_cast<Index>(entries.coordinates.rows[k]), 1, &entries.values[k],
                               &column);
  }
  matrix->fillComplete();

  const std::vector<double> modes = make_constant_modes(components, n_components);
  Teuchos::ParameterList settings;
  settings.set("verbosity", "none");
  settings.set("use kokkos refactor", false);
  settings.set("aggregation: drop tol", aggregation_threshold);
  settings.set("smoother: type", "RELAXATION");
  settings.set("coarse: type", "RELAXATION");
  settings.set("coarse: max size", coarse_size);
  settings.sublist("user data")
      .set("Nullspace", Teuchos::make_rcp<Tpetra::MultiVector<double>>(
                            rows, Teuchos::arrayView(modes.data(), modes.size()), n_owned, n_components));
  const auto hierarchy =
      MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Tpetra::Operator<double>>(matrix), settings)
          ->GetHierarchy();

  std::vector<AlgebraicLevel> levels;
  for (int level_index = 1; level_index < hierarchy->GetNumLevels(); ++level_index) {
    MueLu::Level &level = *hierarchy->GetLevel(level_index);
    const LevelMatrix coarse = level.Get<LevelMatrix>("A");
    levels.push_back({static_cast<GlobalIndex>(coarse->getLocalNumRows()),
                      read_rows(level.Get<LevelMatrix>("P")), read_rows(coarse)});
  }
  return levels;
}

} // namespace quadrille::detail
