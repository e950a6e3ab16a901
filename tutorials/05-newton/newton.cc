// Finds the soap film between two rings by Newton's method.
#include "physics.h"

#include <quadrille/quadrille.h>

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/vector_tools_boundary.h>

#include <iostream>

using namespace dealii;

int main() {
  const double inner_radius = 1.1, outer_radius = 3;
  const auto catenoid = [](const Point<2> &x) { return -std::acosh(x.norm()); };
  const auto compute_exact_area = [](double r) {
    return numbers::PI * (r * std::sqrt(r * r - 1) + std::acosh(r));
  };

  Triangulation<2> mesh;
  GridGenerator::hyper_shell(mesh, Point<2>(), inner_radius, outer_radius, 4);
  mesh.refine_global(5);
  const MappingQ<2> mapping(2);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(FE_Q<2>(2));
  AffineConstraints<double> constraints;
  VectorTools::interpolate_boundary_values(mapping, dofs, 0, ScalarFunctionFromFunctionObject<2>(catenoid),
                                           constraints);
  constraints.close();

  const quadrille::Space space(mapping, dofs, constraints);
  const auto F = quadrille::make_operator(space, MinimalSurface{});
  auto J = quadrille::make_jacobian(space, MinimalSurface{});
  const auto area = quadrille::make_functional(space, Area{});

  auto u = space.interpolate(mapping, [&](const Point<2> &x) {
    const double t = (x.norm() - inner_radius) / (outer_radius - inner_radius);
    return (1 - t) * catenoid({inner_radius, 0}) + t * catenoid({outer_radius, 0});
  });
  quadrille::Vector<double> r(F.layout());
  F.residual(r, u);
  J.linearize_at(u);
  quadrille::Multigrid multigrid(J);
  for (int k = 1; r.l2_norm() > 1e-11; ++k) {
    AssertThrow(k <= 20, ExcMessage("Newton's method does not converge."));
    quadrille::Vector<double> step(F.layout());
    SolverControl control(100, 1e-5 * r.l2_norm());
    quadrille::FusedCG(control).solve(J, step, r, multigrid);
    u -= step;
    F.residual(r, u);
    J.linearize_at(u);
    multigrid.update();
    std::cout << "step " << k << ": " << control.last_step() << " iterations, residual " << r.l2_norm()
              << '\n';
  }
  space.distribute(u);

  auto error = space.interpolate(mapping, catenoid);
  error -= u;
  std::cout.precision(8);
  std::cout << "area " << area.integrate(u) << ", exactly "
            << compute_exact_area(outer_radius) - compute_exact_area(inner_radius) << '\n'
            << "largest error at a node " << error.linfty_norm() << '\n';

  Vector<double> solution(dofs.n_dofs());
  quadrille::copy(solution, u);
  DataOut<2> out;
  out.add_data_vector(dofs, solution, "u");
  out.build_patches(mapping);
  quadrille::write_vtu("solution.vtu", out);
}
