// Solves Stokes' equations with Taylor-Hood elements, GMRES and a block preconditioner.
#include <quadrille/quadrille.h>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/solver_gmres.h>
#include <deal.II/numerics/data_out.h>
#include <deal.II/numerics/vector_tools_boundary.h>
#include <deal.II/numerics/vector_tools_integrate_difference.h>

#include <iostream>

using namespace dealii;

/// The two velocities, and then the pressure.
struct CollidingFlow : Function<2> {
  CollidingFlow() : Function<2>(3) {}
  double value(const Point<2> &point, unsigned component) const override {
    const double x = point[0], y = point[1];
    return std::array{20 * x * y * y * y, 5 * (x * x * x * x - y * y * y * y),
                      60 * x * x * y - 20 * y * y * y}[component];
  }
};

int main() {
  Triangulation<2> mesh;
  GridGenerator::hyper_cube(mesh, -1, 1);
  mesh.refine_global(2);
  const MappingQ<2> mapping(1);
  const FE_Q<2> quadratic(2), linear(1);
  const CollidingFlow exact;
  DoFHandler<2> dofs(mesh), velocity_dofs(mesh), pressure_dofs(mesh);
  Vector<double> solution;

  for (int cycle = 0; cycle < 4; ++cycle) {
    mesh.refine_global();
    dofs.distribute_dofs(FESystem<2>(quadratic, 2, linear, 1));
    velocity_dofs.distribute_dofs(FESystem<2>(quadratic, 2));
    pressure_dofs.distribute_dofs(linear);
    AffineConstraints<double> constraints, velocity_constraints;
    VectorTools::interpolate_boundary_values(mapping, dofs, 0, exact, constraints,
                                             dofs.get_fe().component_mask(FEValuesExtractors::Vector(0)));
    DoFTools::make_zero_boundary_constraints(velocity_dofs, velocity_constraints);
    constraints.close();
    velocity_constraints.close();

    const double nu = 1;
    const quadrille::Space space(mapping, dofs, constraints);
    const auto A = quadrille::make_operator(space, quadrille::Stokes{}, nu);
    const quadrille::BlockOperator system(A, {2, 1});

    const quadrille::Space velocity_space(mapping, velocity_dofs, velocity_constraints);
    const quadrille::Space pressure_space(mapping, pressure_dofs, quadrille::Unconstrained{});
    const auto viscous = quadrille::make_operator(velocity_space, quadrille::Laplace{}, nu);
    const auto mass = quadrille::make_operator(pressure_space, quadrille::Mass{}, 1 / nu);
    const quadrille::StokesPreconditioner preconditioner(system, viscous, mass);

    quadrille::BlockVector<double> x, b;
    system.initialize_dof_vector(x);
    system.initialize_dof_vector(b);
    system.split(b, A.right_hand_side(0.0));
    SolverControl control(100, 1e-10 * b.l2_norm());
    SolverGMRES<quadrille::BlockVector<double>>::AdditionalData settings(50);
    settings.right_preconditioning = true;
    SolverGMRES<quadrille::BlockVector<double>>(control, settings).solve(system, x, b, preconditioner);

    const quadrille::Vector<double> weights = mass.right_hand_side(1.0);
    x.block(1).add(-(weights * x.block(1)) / weights.l1_norm());
    quadrille::Vector<double> w(A.layout());
    system.join(w, x);
    space.distribute(w);

    solution.reinit(dofs.n_dofs());
    quadrille::copy(solution, w);
    const auto compute_error = [&](unsigned first, unsigned end) {
      const ComponentSelectFunction<2> components(std::pair(first, end), 3);
      Vector<double> errors;
      VectorTools::integrate_difference(mapping, dofs, solution, exact, errors, QGauss<2>(5),
                                        VectorTools::L2_norm, &components);
      return errors.l2_norm();
    };
    std::cout << dofs.n_dofs() << " DoFs, " << control.last_step() << " iterations, error of u "
              << compute_error(0, 2) << ", of p " << compute_error(2, 3) << '\n';
  }

  DataOut<2> out;
  out.add_data_vector(dofs, solution, std::vector<std::string>{"u_x", "u_y", "p"});
  out.build_patches(mapping);
  quadrille::write_vtu("solution.vtu", out);
}
