#include <quadrille/matrix_free/execution/face_state.h>

namespace quadrille {

FaceState::FaceState(const FaceTerm &term) {
  require(term.bind_linearized != nullptr, term.physics.name,
          " is not linear in the unknown. Declare `static constexpr bool nonlinear = true` in it.");
  linearized_ = {term.faces, term.bind_linearized(), term.coefficients};
  const int count = linearized_.physics.n_state;
  FaceTerm recording{term.faces, term.physics, Coefficient::make_zeros(term.faces, count)};
  recording.physics.apply = term.physics.record;
  recording.physics.n_coefficients = count;
  recording.physics.written = (std::uint64_t{1} << count) - 1;
  linearized_.coefficients.insert(linearized_.coefficients.end(), recording.coefficients.begin(),
                                  recording.coefficients.end());
  recorder_ = std::make_unique<FaceOperator<double>>(std::move(recording));
  const CellSpace &space = *term.faces->space();
  space.layout()->communicator().collectively(
      [&] { pipeline_ = std::make_unique<Pipeline<double>>(space, false); });
}

void FaceState::update(const Vector<double> &u) {
  linearized_.faces->space()->check("linearize_at", "the vector", *u.layout());
  if (recorder_->term().physics.reads_gradient)
    for (const Coefficient &state : recorder_->term().coefficients)
      state.set_geometry_source(linearized_.faces);
  pipeline_->read(u.data(), {}, [&](const LaunchArguments<double> &job) { recorder_->start(job.src); });
  recorder_->finish_at_points(nullptr);
}

} // namespace quadrille
