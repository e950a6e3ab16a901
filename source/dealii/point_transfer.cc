#include <quadrille/dealii/point_transfer.h>

#include <quadrille/matrix_free/element/lagrange.h>
#include <quadrille/matrix_free/element/tensor_product.h>

#include <deal.II/distributed/cell_data_transfer.templates.h>
#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/numerics/cell_data_transfer.templates.h>

#include <algorithm>
#include <array>
#include <optional>

namespace quadrille {
namespace {

/// The quadrature point values of one cell, concatenated over all coefficients.
using CellPointData = std::vector<double>;

/// Interpolates between the quadrature points of a cell and those of its children.
template <int dim>
class ChildInterpolation {
public:
  explicit ChildInterpolation(const std::vector<double> &points)
      : n_points_1d_(static_cast<int>(points.size())) {
    for (int half = 0; half < 2; ++half) {
      std::vector<double> points_in_parent, points_in_child;
      for (const double x : points) {
        points_in_parent.push_back((x + half) / 2);
        points_in_child.push_back(2 * x - half);
      }
      to_child_[half] = compute_lagrange_matrix(points, points_in_parent);
      to_parent_[half] = compute_lagrange_matrix(points, points_in_child);
      // A parent point takes its value from the child that contains it; the midpoint averages both children.
      for (int k = 0; k < n_points_1d_ * n_points_1d_; ++k) {
        const int parent_point = k / n_points_1d_;
        const bool is_midpoint = 2 * parent_point + 1 == n_points_1d_;
        const bool is_in_half = (2 * parent_point >= n_points_1d_) == (half == 1);
        to_parent_[half][k] *= is_midpoint ? 0.5 : is_in_half ? 1 : 0;
      }
    }
  }

  std::vector<CellPointData> refine(const CellPointData &parent) const {
    std::vector<CellPointData> children(1 << dim);
    for (int child = 0; child < 1 << dim; ++child)
      children[child] = apply_matrices(parent, to_child_, child);
    return children;
  }

  CellPointData coarsen(const std::vector<CellPointData> &children) const {
    CellPointData parent(children[0].size());
    for (int child = 0; child < 1 << dim; ++child) {
      const CellPointData contribution = apply_matrices(children[child], to_parent_, child);
      std::transform(contribution.begin(), contribution.end(), parent.begin(), parent.begin(), std::plus<>());
    }
    return parent;
  }

private:
  /// A 1D interpolation matrix for each half of the unit interval.
  using HalfMatrices = std::array<std::vector<double>, 2>;

  CellPointData apply_matrices(CellPointData values, const HalfMatrices &matrices, int child) const {
    TensorProduct tensor_product(dim, n_points_1d_, n_points_1d_);
    for (auto coefficient = values.begin(); coefficient != values.end();) {
      const std::vector<double> &result = tensor_product(
          {&matrices[child & 1], &matrices[child >> 1 & 1], &matrices[child >> 2]}, &*coefficient);
      coefficient = std::copy(result.begin(), result.end(), coefficient);
    }
    return values;
  }

  int n_points_1d_;
  HalfMatrices to_child_, to_parent_;
};

} // namespace

template <int dim>
struct PointTransfer<dim>::TransferData {
  const dealii::Triangulation<dim> *mesh = nullptr;
  std::vector<double> quadrature_points_1d;
  int coefficient_count = 0;
  std::vector<CellPointData> cell_values; ///< Indexed by active_cell_index().
  std::optional<dealii::CellDataTransfer<dim, dim, std::vector<CellPointData>>> serial_transfer;
  std::optional<dealii::parallel::distributed::CellDataTransfer<dim, dim, std::vector<CellPointData>>>
      distributed_transfer;
};

template <int dim>
PointTransfer<dim>::PointTransfer(const Space<dim> &space, const Coefficients &state)
    : data_(std::make_unique<TransferData>()) {
  const CellSpace &tables = *space.get_tables();
  const dealii::Triangulation<dim> &mesh = space.get_triangulation();
  const auto *distributed_mesh =
      dynamic_cast<const dealii::parallel::distributed::Triangulation<dim> *>(&mesh);
  require(distributed_mesh != nullptr || tables.layout()->get_communicator().size() == 1,
          "PointTransfer: on several ranks, only parallel::distributed::Triangulation is supported.");
  TransferData &data = *data_;
  data.mesh = &mesh;
  data.quadrature_points_1d = tables.get_element().basis.points;
  data.coefficient_count = static_cast<int>(state.size());
  tables.layout()->get_communicator().collectively([&] {
    data.cell_values.resize(mesh.n_active_cells());
    const std::size_t n_points = tables.get_element().n_points();
    for (const Coefficient &coefficient : state) {
      require(coefficient.get_table<double>(tables).kind == CoefficientKind::per_point,
              "PointTransfer: each entry of state must have a value per quadrature point. Tabulate other "
              "coefficients again on the new mesh.");
      const std::vector<double> host_values = coefficient.to_host();
      for (int cell_index = 0; cell_index < tables.get_only_group().n_cells(); ++cell_index) {
        const auto cell = space.cell(cell_index);
        require(
            cell->is_active(),
            "PointTransfer: the mesh has already been refined. Construct PointTransfer before refinement.");
        require(!cell->refine_flag_set() ||
                    cell->refine_flag_set() == dealii::RefinementCase<dim>::isotropic_refinement,
                "PointTransfer: anisotropic refinement is not supported.");
        CellPointData &values = data.cell_values[cell->active_cell_index()];
        values.insert(values.end(), &host_values[cell_index * n_points],
                      &host_values[cell_index * n_points] + n_points);
      }
    }
  });

  const ChildInterpolation<dim> interpolation(data.quadrature_points_1d);
  const auto refine_cell = [interpolation](const auto & /*parent*/, const CellPointData &values) {
    return interpolation.refine(values);
  };
  const auto coarsen_cells = [interpolation](const auto & /*parent*/,
                                             const std::vector<CellPointData> &children) {
    require(children.size() == 1 << dim, "PointTransfer: anisotropic coarsening is not supported.");
    return interpolation.coarsen(children);
  };
  if (distributed_mesh != nullptr)
    data.distributed_transfer.emplace(*distributed_mesh, true, refine_cell, coarsen_cells)
        .prepare_for_coarsening_and_refinement(data.cell_values);
  else
    data.serial_transfer.emplace(mesh, refine_cell, coarsen_cells).prepare_for_coarsening_and_refinement();
}

template <int dim>
PointTransfer<dim>::~PointTransfer() = default;

template <int dim>
Coefficients PointTransfer<dim>::interpolate(const Space<dim> &space) {
  require(data_ != nullptr, "PointTransfer: interpolate() can be called only once. Store its result.");
  require(&space.get_triangulation() == data_->mesh &&
              space.get_tables()->get_element().basis.points == data_->quadrature_points_1d,
          "PointTransfer: space has a different Triangulation or quadrature rule than the space passed to "
          "the constructor.");
  // tabulate_cells() throws if the space was not reinitialized on the new mesh.
  const std::vector<double> active_cell_indices =
      space.tabulate_cells([](const auto &cell) { return cell->active_cell_index(); }).to_host();
  const std::unique_ptr<TransferData> data = std::move(data_);
  std::vector<CellPointData> new_values(data->mesh->n_active_cells());
  if (data->distributed_transfer)
    data->distributed_transfer->unpack(new_values);
  else
    data->serial_transfer.value().unpack(data->cell_values, new_values);
  return Coefficient::tabulate(space.get_tables(), CoefficientKind::per_point, data->coefficient_count,
                               [&](int cell, std::span<double> values) {
                                 const CellPointData &source =
                                     new_values[static_cast<std::size_t>(active_cell_indices[cell])];
                                 std::ranges::copy(source, values.begin());
                               });
}

template class PointTransfer<2>;
template class PointTransfer<3>;

} // namespace quadrille
