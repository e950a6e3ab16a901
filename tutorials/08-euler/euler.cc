// Solves Euler's equations for an isentropic vortex, by a discontinuous Galerkin method.
#include "vortex.h"

#include <quadrille/quadrille.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/data_out.h>

#include <iostream>

using namespace dealii;

int main() {
  Triangulation<2> mesh;
  GridGenerator::hyper_rectangle(mesh, {0, -5}, {10, 5});
  mesh.refine_global(4);
  const MappingQ<2> mapping(1);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(FESystem<2>(FE_DGQArbitraryNodes<2>(QGauss<1>(6)), 4));

  const quadrille::Space space(mapping, dofs, {quadrille::Rule::gauss_plus_one});
  const auto boundary = boundary_faces(mapping, space);
  quadrille::Coefficient clock = 0;
  auto A = make_operator(space, quadrille::Euler{});
  A += make_term(interior_faces(mapping, space), quadrille::EulerFlux{});
  A += make_term(boundary, VortexOutside{}, boundary.positions(), clock);

  auto w = space.interpolate(
      mapping, [](const Point<2> &x, unsigned c) { return evaluate_vortex<double>({{x[0], x[1]}}, 0)[c]; });
  const auto print_errors = [&](double time) {
    const auto compute_error = [&](int first, int last) {
      return std::sqrt(
          make_functional(space, SquaredError{first, last}, space.positions(), time).integrate(w));
    };
    std::cout << "t = " << time << ": errors " << compute_error(0, 0) << ", " << compute_error(1, 2) << ", "
              << compute_error(3, 3) << '\n';
  };
  std::cout.precision(4);

  // Returns the maximum wave speed divided by the cell size. A cell has 36 DoFs for each component.
  const auto compute_transport_speed = [&] {
    const quadrille::IdealGas gas;
    const std::vector<double> dof_values = w.to_host();
    double speed = 0;
    for (std::size_t node = 0; node < dof_values.size() / 4; ++node) {
      const double *first = &dof_values[node / 36 * 144 + node % 36];
      const auto state = gas.state<double, 4>({{first[0], first[36], first[72], first[108]}});
      speed = std::max(speed, std::max(std::abs(state.velocity[0]), std::abs(state.velocity[1])) +
                                  std::sqrt(gas.gamma * state.pressure / state.w[0]));
    }
    return speed * 16 / 10;
  };

  const double courant = 0.75 / std::pow(5, 1.5);
  double time = 0, time_step = courant / compute_transport_speed();
  print_errors(time);
  quadrille::LowStorageRungeKutta stepper(inverse_cell_mass(space));
  for (int step = 1; time < 5; ++step) {
    if (step % 5 == 0)
      time_step = courant / Utilities::truncate_to_n_digits(compute_transport_speed(), 3);
    stepper.step(A, w, time, time_step, clock);
    time += time_step;
    if (std::floor(time) > time - time_step)
      print_errors(time);
  }

  Vector<double> solution(dofs.n_dofs());
  quadrille::copy(solution, w);
  DataOut<2> out;
  out.add_data_vector(dofs, solution,
                      std::vector<std::string>{"density", "x_momentum", "y_momentum", "energy"});
  out.build_patches(5);
  quadrille::write_vtu("solution.vtu", out);
}
