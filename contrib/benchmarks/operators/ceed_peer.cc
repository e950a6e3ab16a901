// libCEED is serial, so its time excludes the ghost exchange.
#include "../ceed_operator.h"
#include "peer.h"

namespace quadrille::bench {
namespace {

class CeedPeer : public Peer {
public:
  CeedPeer(const std::string &backend, const std::string &headers, const Case &config, const Problem &problem,
           bool lexicographic)
      : global_size_(problem.input.size()), context_(backend, headers),
        operator_(make_operator(config, problem, problem.make_plain_mesh(lexicographic, dof_indices_))),
        src_(context_, extract_local_values(problem.input)),
        dst_(context_, static_cast<CeedSize>(dof_indices_.size())) {
    CeedPeer::apply(); // Triggers the JIT compilation.
  }

  void apply() override { CeedOperatorApply(operator_, src_, dst_, CEED_REQUEST_IMMEDIATE); }

  std::vector<double> get_result() override {
    const std::vector<double> values = dst_.to_host();
    std::vector<double> global_values(global_size_);
    for (std::size_t i = 0; i < values.size(); ++i)
      global_values[dof_indices_[i]] = values[i];
    return global_values;
  }

private:
  ceed::Operator make_operator(const Case &config, const Problem &problem, const PlainMesh &mesh) const {
    if (!config.is_solid())
      return {context_, mesh, config.rule, config.mass};
    std::vector<double> state = config.physics_kind == PhysicsKind::neo_hookean
                                    ? extract_local_values(problem.input)
                                    : std::vector<double>();
    for (double &value : state)
      value *= problem.state_scale;
    return {context_, mesh, state};
  }

  std::vector<double> extract_local_values(const std::vector<double> &global_values) const {
    std::vector<double> values(dof_indices_.size());
    std::transform(dof_indices_.begin(), dof_indices_.end(), values.begin(),
                   [&](int i) { return global_values[i]; });
    return values;
  }

  std::size_t global_size_;
  std::vector<int> dof_indices_;
  ceed::Context context_;
  ceed::Operator operator_;
  ceed::Vector src_, dst_;
};

} // namespace

std::vector<Variant> list_ceed_variants(const Task &task, const Settings &settings) {
  const Case &config = task.config;
  if (config.mesh == MeshKind::hanging || config.physics_kind == PhysicsKind::user_laplace ||
      config.has_faces())
    return {};
  // Geometry factors, indices, the mapping's nodes and two vectors.
  const double bytes =
      task.n_points() * (config.mass         ? 12
                         : config.is_solid() ? 170
                                             : 52) +
      16 * task.n_dofs +
      task.n_cells() * 24 * power(config.mesh == MeshKind::curved ? task.degree + 2 : 2, config.dim);
  const bool is_lattice = config.mesh != MeshKind::shuffled && config.mesh != MeshKind::file;
  std::vector<Variant> variants;
  for (const std::string &backend :
       settings.ceed_backends.empty() ? ceed::get_default_backends() : settings.ceed_backends)
    for (const bool lexicographic : {false, true})
      if (lexicographic ? is_lattice : !(is_lattice && settings.ceed_one_numbering))
        variants.push_back(
            {backend + (lexicographic ? ", lexicographic" : ""), bytes, [=](const Problem &problem) {
               return std::make_unique<CeedPeer>(backend, settings.ceed_headers, config, problem,
                                                 lexicographic);
             }});
  return variants;
}

} // namespace quadrille::bench
