#include "peer.h"

namespace quadrille::bench {
namespace {

class UserPhysicsPeer : public Peer {
public:
  UserPhysicsPeer(const Case &config, const Problem &problem)
      : operator_(problem.make_operators(config, false, false).in_double),
        src_(extract_owned_part(problem.input, operator_.layout())), dst_(operator_.layout()) {}

  void apply() override { operator_.vmult(dst_, src_); }

  std::vector<double> get_result() override {
    std::vector<double> global_values(dst_.size());
    download(global_values.data() + dst_.layout()->get_first_owned(), dst_.data(), dst_.locally_owned_size());
    return global_values;
  }

private:
  Operator<double> operator_;
  Vector<double> src_, dst_;
};

} // namespace

std::vector<Variant> list_user_physics_variants(const Task &task, const Settings & /*settings*/) {
  Case config = task.config;
  config.use_user_physics = true;
  // CMake compiles these physics up to degree 4.
  if ((config.physics_kind != PhysicsKind::user_laplace && config.physics_kind != PhysicsKind::neo_hookean) ||
      task.degree > 4)
    return {};
  return {{"by hand", 16 * task.n_dofs + task.n_points() * (config.is_solid() ? 100 : 30),
           [config](const Problem &problem) { return std::make_unique<UserPhysicsPeer>(config, problem); }}};
}

} // namespace quadrille::bench
