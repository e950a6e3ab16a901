#include <quadrille/matrix_free/face_functional.h>

namespace quadrille {

FaceFunctional::FaceFunctional(const FaceTerm &term) {
  require(!term.physics.is_form, "make_functional: ", term.physics.name,
          " has a test function. Use make_term() or make_load().");
  faces_ = std::make_unique<FaceOperator<double>>(term);
  const FaceSet &faces = *term.faces;
  const CellSpace &space = *faces.space();
  const PointSet::Arrangement table = faces.get_arrangement();
  const int n_points = term.physics.is_expression ? table.points_per_cell : 0;
  const auto layout = std::make_shared<const Layout>(table.communicator, table.cells.size() * n_points);
  std::vector<double> weights;
  table.communicator.collectively([&] {
    pipeline_ = std::make_unique<Pipeline<double>>(space, false);
    integrands_.reinit(layout);
    weights_.reinit(layout);
    weights.resize(layout->n_owned());
    const std::vector<double> &rule = space.basis().weights;
    for (int face = 0; face < faces.n_faces(); ++face)
      for (int q = 0; q < n_points && faces.list().sides[face * faces.n_sides()].cell < space.n_cells(); ++q)
        weights[get_cell_offset(face, n_points, table.block) + q * table.block] =
            rule[q % rule.size()] * (space.dim() == 3 ? rule[q / rule.size()] : 1);
  });
  weights_.from_host(weights);
}

void FaceFunctional::run(const char *action, const Vector<double> &u) const {
  const CellSpace &space = *faces_->term().faces->space();
  space.check(action, "the vector", faces_->reads_input() ? *u.layout() : *space.layout());
  if (faces_->reads_input())
    pipeline_->read(u.data(), {}, [&](const LaunchArguments<double> &job) { faces_->start(job.src); });
  faces_->finish_at_points(integrands_.data());
}

double FaceFunctional::integrate(const Vector<double> &u) const {
  require(faces_->term().physics.is_expression, "integrate: ", faces_->term().physics.name,
          " returns no number. Call update(), or return the integrand.");
  run("integrate", u);
  return integrands_ * weights_;
}

void FaceFunctional::update(const Vector<double> &u) const { run("update", u); }

} // namespace quadrille
