// One row of a result table: sets up, times and compares the operators of Quadrille and of the peers.
#pragma once

#include "interleaved_timing.h"
#include "model.h"
#include "peer.h"

#include <nlohmann/json.hpp>

#include <future>

namespace quadrille::bench {

using Json = nlohmann::ordered_json;
/// Maps the name of a peer to its variants.
using Variants = std::map<std::string, std::vector<Variant>>;

/// The peak rates, summed over all ranks.
struct PeakRates {
  double bytes_per_second, flops_per_second;
};

class Measurement {
public:
  /// Returns an estimate of the device memory that a Measurement allocates, in bytes.
  static double estimate_bytes(const Settings &settings, const Task &task, const Variants &variants) {
    const double table_bytes =
        (task.config.has_faces() ? 100 : 30) * task.n_points() +
        (task.config.mesh == MeshKind::curved || task.config.physics_kind == PhysicsKind::neo_hookean
             ? 80 * task.n_points()
             : 0);
    double sum = 32 * task.n_dofs + table_bytes * (settings.extras ? 3 : settings.with_float ? 1.5 : 1);
    for (const auto &peer : variants)
      for (const Variant &variant : peer.second)
        sum += variant.bytes;
    return sum;
  }

  Measurement(const Settings &settings, const Task &task, const Variants &variants,
              std::shared_ptr<const Problem> problem)
      : settings_(settings), task_(task), problem_(std::move(problem)) {
    std::vector<std::pair<PeerInstance *, std::future<std::unique_ptr<Peer>>>> pending;
    for (const auto &[name, list] : variants)
      for (const Variant &variant : list) {
        peer_instances_[name].reserve(list.size());
        pending.emplace_back(&peer_instances_[name].emplace_back(PeerInstance{variant.setting, nullptr}),
                             std::async(settings.parallel_setup ? std::launch::async : std::launch::deferred,
                                        variant.create, std::cref(*problem_)));
      }
    // CMake compiles the face terms and the neo-Hookean physics in double only.
    const bool has_float = !task.config.has_faces() && task.config.physics_kind != PhysicsKind::neo_hookean;
    operators_.emplace(
        problem_->make_operators(task.config, false, (settings.with_float || settings.extras) && has_float));
    if (settings.extras)
      reproducible_ = problem_->make_operators(task.config, true, false).in_double;
    src_ = extract_owned_part(problem_->input, operators_->in_double.layout());
    for (auto &[instance, peer] : pending)
      instance->peer = peer.get();
  }

  Json run(const PeakRates &peak_rates) const {
    const Operator<double> &A = operators_->in_double;
    const auto dof_count = static_cast<double>(A.m()), cell_count = static_cast<double>(problem_->n_cells);
    Vector<double> dst = src_;
    std::vector<Call> calls = {[&] { A.vmult(dst, src_); }};
    std::vector<std::pair<std::string, const PeerInstance *>> fastest_instances;
    for (const auto &[name, list] : peer_instances_) {
      fastest_instances.emplace_back(name, &find_fastest(list));
      calls.emplace_back([peer = fastest_instances.back().second->peer.get()] { peer->apply(); });
    }
    const std::vector<double> times = measure_interleaved(calls, settings_);
    const double seconds = times[0];

    Json row = {{"degree", task_.degree}, {"unknowns", A.m()}, {"rate", 1e-9 * dof_count / seconds}};
    const auto check_result = [&](const std::string &name, Vector<double> result, double tolerance) {
      result -= dst;
      const double difference = result.l2_norm() / dst.l2_norm();
      if (!(difference <= tolerance))
        row[name + "_is_off_by"] = difference;
    };
    for (std::size_t k = 0; k < fastest_instances.size(); ++k) {
      const auto &[name, instance] = fastest_instances[k];
      row[name + "_rate"] = 1e-9 * dof_count / times[k + 1];
      row[name + "_ratio"] = times[k + 1] / seconds;
      row[name + "_setting"] = instance->setting;
      std::vector<double> global_values = instance->peer->get_result();
      MPI_Allreduce(MPI_IN_PLACE, global_values.data(), static_cast<int>(global_values.size()), MPI_DOUBLE,
                    MPI_SUM, MPI_COMM_WORLD);
      Vector<double> result = extract_owned_part(global_values, A.layout());
      A.get_space()->set_zero(result);
      check_result(name, std::move(result), 1e-10);
    }

    if (!task_.config.is_solid() && !task_.config.has_faces()) {
      row["of_memory"] =
          compute_model_bytes(task_, cell_count, dof_count) / seconds / peak_rates.bytes_per_second;
      row["of_arithmetic"] = compute_model_flops(task_, cell_count) / seconds / peak_rates.flops_per_second;
    }
    row["ns_per_cell"] = 1e9 * seconds / cell_count;
    if (problem_->n_cells_at_hanging_faces > 0)
      row["hanging_share"] = static_cast<double>(problem_->n_cells_at_hanging_faces) / cell_count;
    row["bytes_per_unknown"] =
        static_cast<double>(src_.layout()->get_communicator().sum(operators_->table_bytes)) / dof_count;
    if (!settings_.parallel_setup)
      row["setup_seconds"] = operators_->setup_seconds;

    const auto measure_relative_cost = [&](const Call &call) {
      const std::vector<double> pair_seconds = measure_interleaved({calls[0], call}, settings_);
      return pair_seconds[1] / pair_seconds[0];
    };
    if (task_.config.has_faces()) {
      const Operator<double> cell_operator(
          detail::OperatorDescriptor{A.get_space(), A.get_physics(), A.get_coefficients()});
      Vector<double> result = src_;
      row["cost_over_cells"] = 1 / measure_relative_cost([&] { cell_operator.vmult(result, src_); });
    }
    if (operators_->in_float) {
      Vector<float> src(src_), result = src;
      row["float_speedup"] = 1 / measure_relative_cost([&] { operators_->in_float->vmult(result, src); });
      check_result("float", Vector<double>(result), 1e-5);
    }
    if (reproducible_) {
      Vector<double> result = src_;
      row["reproducible_cost"] = measure_relative_cost([&] { reproducible_->vmult(result, src_); });
      check_result("reproducible", result, 1e-12);
      row["diagonal_cost"] = measure_relative_cost([&] { A.compute_diagonal(result); });
    }
    return row;
  }

private:
  struct PeerInstance {
    std::string setting;
    std::unique_ptr<Peer> peer;
  };

  const PeerInstance &find_fastest(const std::vector<PeerInstance> &instances) const {
    if (instances.size() == 1)
      return instances[0];
    std::vector<Call> calls;
    calls.reserve(instances.size());
    for (const PeerInstance &instance : instances)
      calls.emplace_back([&] { instance.peer->apply(); });
    const std::vector<double> times = measure_interleaved(calls, settings_, 3);
    return instances[std::ranges::min_element(times) - times.begin()];
  }

  const Settings &settings_;
  Task task_;
  std::shared_ptr<const Problem> problem_;
  std::map<std::string, std::vector<PeerInstance>> peer_instances_;
  std::optional<Operators> operators_;
  std::optional<Operator<double>> reproducible_;
  Vector<double> src_;
};

} // namespace quadrille::bench
