// deal.II's Portable::MatrixFree on a GPU, used as in its step-64.
#include "peer.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/portable_fe_evaluation.h>
#include <deal.II/matrix_free/portable_matrix_free.h>

namespace quadrille::bench {
namespace {

using Data = dealii::Portable::MatrixFree<3, double>;
using DeviceValues = dealii::Portable::DeviceVector<double>;
using DealiiVector = dealii::LinearAlgebra::distributed::Vector<double, dealii::MemorySpace::Default>;

template <int degree, int points, bool mass>
struct CellOperator {
  static constexpr unsigned n_q_points = power(points, 3);

  DEAL_II_HOST_DEVICE void operator()(const Data::Data *cell, const DeviceValues &src,
                                      DeviceValues &dst) const {
    constexpr auto flags = mass ? dealii::EvaluationFlags::values : dealii::EvaluationFlags::gradients;
    dealii::Portable::FEEvaluation<3, degree, points, 1, double> u(cell);
    u.read_dof_values(src);
    u.evaluate(flags);
    cell->for_each_quad_point([&](int q) {
      if (mass)
        u.submit_value(u.get_value(q), q);
      else
        u.submit_gradient(u.get_gradient(q), q);
    });
    u.integrate(flags);
    u.distribute_local_to_global(dst);
  }

  static void run_cell_loop(const Data &data, const DealiiVector &src, DealiiVector &dst) {
    data.cell_loop(CellOperator(), src, dst);
  }
};

class PortablePeer : public Peer {
public:
  PortablePeer(const Task &task, const Problem &problem, unsigned team_size) {
    const auto original = std::get<DealiiObjects<3>>(problem.get_dealii_objects());
    Data::AdditionalData options(dealii::update_JxW_values |
                                 (task.config.mass ? dealii::update_values : dealii::update_gradients));
    options.team_size = team_size;
    data_.reinit(original.mapping, original.dofs, original.constraints,
                 dealii::QGauss<1>(task.n_q_points_1d()), options);
    data_.initialize_dof_vector(src_);
    data_.initialize_dof_vector(dst_);
    upload(src_.get_values(), problem.input.data() + get_first_owned_index(), src_.locally_owned_size());

    dispatch_integer<1, 8>(task.degree, [&](auto degree) {
      constexpr int p = decltype(degree)::value;
      loop_ = task.config.mass                  ? CellOperator<p, p + 2, true>::run_cell_loop
              : task.config.rule == Rule::gauss ? CellOperator<p, p + 1, false>::run_cell_loop
                                                : CellOperator<p, p + 2, false>::run_cell_loop;
    });
  }

  void apply() override {
    dst_ = 0.;
    loop_(data_, src_, dst_);
    data_.copy_constrained_values(src_, dst_);
  }

  std::vector<double> get_result() override {
    std::vector<double> global_values(dst_.size());
    download(global_values.data() + get_first_owned_index(), dst_.get_values(), dst_.locally_owned_size());
    return global_values;
  }

private:
  std::size_t get_first_owned_index() const { return src_.get_partitioner()->local_range().first; }

  Data data_;
  DealiiVector src_, dst_;
  void (*loop_)(const Data &, const DealiiVector &, DealiiVector &) = nullptr;
};

} // namespace

std::vector<Variant> list_dealii_variants(const Task &task, const Settings & /*settings*/) {
  const Case &config = task.config;
  if (config.dim != 3 || config.n_components > 1 || config.rule == Rule::lobatto || task.degree > 8 ||
      config.has_faces())
    return {};
  // A team processes one cell. Kokkos' default team size is up to five times slower than the best.
  const int points = power(task.n_q_points_1d(), 3);
  std::vector<Variant> variants;
  for (int team_size = 8; team_size <= 256; team_size *= 2)
    if (team_size >= std::min(points / 4, 32) && team_size <= std::max(2 * points, 32))
      variants.push_back(
          {DEAL_II_PACKAGE_VERSION ", teams of " + std::to_string(team_size),
           task.n_points() * (config.mass ? 12 : 84) + 16 * task.n_dofs,
           [=](const Problem &problem) { return std::make_unique<PortablePeer>(task, problem, team_size); }});
  return variants;
}

} // namespace quadrille::bench
