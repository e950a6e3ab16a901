// Computes the deformation of a thick-walled pipe with closed ends under internal pressure.
#include <quadrille/dealii/mesh.h>
#include <quadrille/quadrille.h>

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/manifold_lib.h>
#include <deal.II/numerics/data_out.h>

#include <iostream>

using namespace dealii;

int main(int argc, char **argv) {
  const double youngs_modulus = 200, poisson_ratio = 0.3, pressure = 0.1; // In GPa.
  const double mu = youngs_modulus / (2 + 2 * poisson_ratio),
               lambda = 2 * mu * poisson_ratio / (1 - 2 * poisson_ratio);
  const types::boundary_id inner_wall_id = 4, end_face_id = 5;
  // For the radii 1 and 2, the force on an end cap per cross-section area of the wall is a third of the
  // pressure.
  const double axial_stress = pressure / 3;
  const auto exact = [&](const Point<3> &x) {
    const double axial = axial_stress * (1 - 2 * poisson_ratio) / youngs_modulus;
    const double radial =
        axial + 4 * axial_stress * (1 + poisson_ratio) / (youngs_modulus * (x[0] * x[0] + x[1] * x[1]));
    return Tensor<1, 3>({radial * x[0], radial * x[1], axial * x[2]});
  };

  Triangulation<3> mesh;
  quadrille::read_mesh(mesh, argc > 1 ? argv[1] : "pipe.msh");
  mesh.set_all_manifold_ids(0);
  mesh.set_manifold(0, CylindricalManifold<3>(2));
  const MappingQ<3> mapping(2);

  for (int cycle = 0; cycle < 3; ++cycle) {
    mesh.refine_global();
    DoFHandler<3> dofs(mesh);
    dofs.distribute_dofs(FESystem<3>(FE_Q<3>(2), 3));
    AffineConstraints<double> constraints;
    for (unsigned d = 0; d < 3; ++d)
      DoFTools::make_zero_boundary_constraints(dofs, d + 1, constraints,
                                               dofs.get_fe().component_mask(FEValuesExtractors::Scalar(d)));
    constraints.close();

    const quadrille::Space space(mapping, dofs, constraints);
    const auto A = make_operator(space, quadrille::Elasticity{}, lambda, mu);
    auto b = make_load(boundary_faces(mapping, space, {inner_wall_id}), quadrille::Traction{}, Tensor<1, 3>(),
                       pressure);
    b += make_load(boundary_faces(mapping, space, {end_face_id}), quadrille::Traction{},
                   Tensor<1, 3>({0, 0, axial_stress}), 0);

    quadrille::Vector<double> u(A.layout());
    SolverControl control(100, 1e-10 * b.l2_norm());
    quadrille::FusedCG(control).solve(A, u, b, quadrille::Multigrid(A));

    auto error = space.interpolate(mapping, exact);
    error -= u;
    std::cout << A.m() << " DoFs, " << control.last_step() << " iterations, work " << b * u
              << ", relative error " << error.linfty_norm() / u.linfty_norm() << '\n';

    Vector<double> solution(dofs.n_dofs());
    quadrille::copy(solution, u);
    DataOut<3> out;
    out.add_data_vector(dofs, solution, std::vector<std::string>(3, "u"),
                        std::vector(3, DataComponentInterpretation::component_is_part_of_vector));
    out.build_patches();
    quadrille::write_vtu("solution.vtu", out);
  }
}
