#include <quadrille/matrix_free/point_values.h>

#include <quadrille/base/kokkos.h>
#include <quadrille/matrix_free/execution/bound_physics.h>
#include <quadrille/matrix_free/form/built_in.h>

namespace quadrille {

using namespace detail;

namespace {

std::vector<int> match_table_indices(const CellOrder &source, const CellOrder &target) {
  const std::vector<int> source_indices = source.compute_table_indices();
  std::vector<int> indices(target.size());
  for (int index = 0; index < target.size(); ++index)
    indices[index] = target.cells[index] >= 0 ? source_indices[target.cells[index]] : indices[index - 1];
  return indices;
}

void reorder_table(double *to, int to_block, const double *from, int from_block,
                   const DeviceArray<int> &indices, int length) {
  const int *source_indices = indices.data();
  for_each_index(
      "quadrille: reorder point values", static_cast<std::int64_t>(indices.size()) * length,
      KOKKOS_LAMBDA(std::int64_t i) {
        const std::int64_t row = i / to_block;
        const int index = source_indices[row / length * to_block + i % to_block];
        to[i] = from[get_cell_offset(index, length, from_block) + row % length * from_block];
      });
}

} // namespace

PointValues::PointValues(std::shared_ptr<const CellSpace> source, std::shared_ptr<const CellSpace> target,
                         Parts parts, CellKernel<double> sample)
    : source_(std::move(source)), target_(std::move(target)),
      sample_(sample ? std::move(sample) : bind_physics(*source_, Sample{}).apply) {
  const Communicator &communicator = source_->get_communicator();
  const std::vector<double> &source_points = source_->get_element().basis.points,
                            &target_points = target_->get_element().basis.points;
  require(std::equal(source_points.begin(), source_points.end(), target_points.begin(), target_points.end(),
                     [](double a, double b) { return std::abs(a - b) < 1e-14; }),
          "point_values: the two spaces have different quadrature points (", source_points.size(), " and ",
          target_points.size(), " in each direction). Give both the same rule.");
  communicator.collectively([&] {
    pipeline_ = std::make_unique<Pipeline<double>>(*source_, false);
    if (source_ != target_)
      source_indices_ = {"table indices of cells", match_table_indices(source_->get_only_group().order,
                                                                       target_->get_only_group().order)};
  });
  const auto make_tables = [&](const std::shared_ptr<const CellSpace> &space) {
    const int n = source_->n_components();
    return std::make_shared<const Tables>(
        Tables{Coefficient::make_zeros(space, parts == Parts::gradients ? 0 : n),
               Coefficient::make_zeros(space, parts == Parts::values ? 0 : n * space->get_dim())});
  };
  result_ = make_tables(target_);
  sampled_ = source_ == target_ ? result_ : make_tables(source_);
}

void PointValues::update(const Vector<double> &u) {
  source_->require_layout("update", "the vector", *u.layout());
  target_->require_current("update");
  const auto for_each_table = [&](const auto &f) {
    for (const auto part : {&Tables::values, &Tables::gradients})
      for (std::size_t k = 0; k < (*result_.*part).size(); ++k)
        f((*sampled_.*part)[k], (*result_.*part)[k]);
  };
  for_each_table([](const Coefficient & /*sampled*/, const Coefficient &result) {
    require(result.get_kind() == CoefficientKind::per_point,
            "update: one of the point values was assigned another kind of coefficient. Make them again.");
  });

  for (const Coefficient &gradient : result_->gradients)
    gradient.set_geometry_source(source_);

  const int dim = source_->get_dim();
  LaunchArguments<double> arguments = source_->get_only_group().make_arguments<double>();
  arguments.src = pipeline_->read(u.data());
  for (int &c = arguments.first_component; c < source_->n_components(); ++c) {
    if (!sampled_->values.empty())
      arguments.coefficients[0] = sampled_->values[c].get_table<double>(*source_);
    for (int d = 0; d < dim && !sampled_->gradients.empty(); ++d)
      arguments.coefficients[1 + d] = sampled_->gradients[c * dim + d].get_table<double>(*source_);
    sample_(arguments);
  }
  for_each_table([&](const Coefficient &sampled, const Coefficient &result) {
    if (source_ != target_)
      reorder_table(result.get_table<double>(*target_).values, target_->get_only_group().order.block,
                    sampled.get_table<double>(*source_).values, source_->get_only_group().order.block,
                    source_indices_, source_->get_element().n_points());
    result.mark_modified();
  });
}

const Coefficients &PointValues::values() const {
  require(!result_->values.empty(),
          "these point values have gradients only. Request Parts::values or Parts::both.");
  return result_->values;
}

const Coefficients &PointValues::gradients() const {
  require(!result_->gradients.empty(),
          "these point values have no gradients. Request Parts::gradients or Parts::both.");
  return result_->gradients;
}

} // namespace quadrille
