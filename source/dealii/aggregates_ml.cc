#include "aggregates.h"

#include <Epetra_CrsMatrix.h>
#include <Epetra_Map.h>
#include <Epetra_MpiComm.h>
#include <ml_MultiLevelPreconditioner.h>
#include <ml_epetra_utils.h>

namespace quadrille::detail {
namespace {

Triplets<double> read_rows(ML_Operator &matrix) {
  Epetra_CrsMatrix *converted = nullptr;
  ML_Operator2EpetraCrsMatrix(&matrix, converted);
  const std::unique_ptr<Epetra_CrsMatrix> copy(converted);
  Triplets<double> rows{copy->RangeMap().NumGlobalElements(), copy->DomainMap().NumGlobalElements(), {}, {}};
  rows.reserve(copy->NumMyNonzeros());
  for (int row = 0; row < copy->NumMyRows(); ++row) {
    int length = 0, *columns = nullptr;
    double *values = nullptr;
    copy->ExtractMyRowView(row, length, values, columns);
    for (int k = 0; k < length; ++k)
      rows.add(copy->GRID(row), copy->GCID(columns[k]), values[k]);
  }
  return rows;
}

} // namespace

std::vector<AlgebraicLevel> make_aggregation_levels(const Layout &layout, const Triplets<double> &entries,
                                                    std::span<const int> components, int n_components,
                                                    int coarse_size) {
  const int n_owned = static_cast<int>(layout.n_owned());
  const Epetra_MpiComm communicator(layout.get_communicator().handle());
  const Epetra_Map rows(static_cast<int>(layout.size()), n_owned, 0, communicator);
  const std::vector<int> lengths = compute_row_lengths<int>(layout, entries);
  Epetra_CrsMatrix matrix(Copy, rows, lengths.data(), true);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const int column = static_cast<int>(entries.coordinates.columns[k]);
    matrix.InsertGlobalValues(static_cast<int>(entries.coordinates.rows[k]), 1, &entries.values[k], &column);
  }
  matrix.FillComplete();

  std::vector<double> modes = make_constant_modes(components, n_components);
  Teuchos::ParameterList settings;
  ML_Epetra::SetDefaults("SA", settings);
  settings.set("ML output", 0);
  settings.set("aggregation: type", "Uncoupled");
  settings.set("aggregation: threshold", aggregation_threshold);
  settings.set("smoother: type", "Jacobi");
  settings.set("coarse: type", "Jacobi");
  settings.set("coarse: max size", coarse_size);
  settings.set("null space: type", "pre-computed");
  settings.set("null space: dimension", n_components);
  settings.set("null space: vectors", modes.data());
  const ML_Epetra::MultiLevelPreconditioner ml(matrix, settings);

  std::vector<AlgebraicLevel> levels;
  const ML &hierarchy = *ml.GetML();
  for (int level = 1; level < hierarchy.ML_num_actual_levels; ++level)
    levels.push_back({hierarchy.Amat[level].outvec_leng, read_rows(hierarchy.Pmat[level]),
                      read_rows(hierarchy.Amat[level])});
  return levels;
}

} // namespace quadrille::detail
