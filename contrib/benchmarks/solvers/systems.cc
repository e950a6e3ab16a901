#include "systems.h"

#include <quadrille/dealii/mesh.h>
#include <quadrille/dealii/space.h>
#include <quadrille/dealii/version.h>
#include <quadrille/physics/laplace.h>

#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

#include <bit>
#include <regex>

namespace quadrille::bench {
namespace {

class DealiiMesh : public Mesh {
public:
  DealiiMesh(std::string kind, unsigned size, unsigned degree, const std::string &file)
      : kind_(std::move(kind)) {
    if (dealii::Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD) > 1)
      mesh_ = std::make_unique<dealii::parallel::distributed::Triangulation<3>>(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    make_cells(size, file);
    mesh_seconds = MPI_Wtime() - start;

    start = MPI_Wtime();
    dofs_.reinit(*mesh_);
    dofs_.distribute_dofs(dealii::FE_Q<3>(degree));
    reinit_constraints(constraints_, dofs_.locally_owned_dofs(),
                       dealii::DoFTools::extract_locally_relevant_dofs(dofs_));
    if (kind_ == "adaptive")
      dealii::DoFTools::make_hanging_node_constraints(dofs_, constraints_);
    dealii::DoFTools::make_zero_boundary_constraints(dofs_, constraints_);
    constraints_.close();
    dofs_seconds = MPI_Wtime() - start;
  }

  System make_system() const override {
    const Space<3> space(dealii::MappingQ<3>(1), dofs_, constraints_);
    const auto step37_coefficient = [](const dealii::Point<3> &x) { return 1 / (0.05 + 2 * x.square()); };
    const auto kershaw_load = [](const dealii::Point<3> &x) {
      return 3 * M_PI * M_PI * std::sin(M_PI * x[0]) * std::sin(M_PI * x[1]) * std::sin(M_PI * x[2]);
    };
    Operator<double> A =
        make_operator(space, Laplace{}, kind_ == "step37" ? space.tabulate(step37_coefficient) : 1.);
    Vector<double> b = A.right_hand_side(kind_ == "kershaw" ? space.tabulate(kershaw_load) : 1.);
    return {std::move(A), std::move(b)};
  }

private:
  void make_cells(unsigned size, const std::string &file) {
    if (kind_ == "cube" || kind_ == "step37" || kind_ == "layer") {
      const int refinements = std::countr_zero(size);
      dealii::GridGenerator::subdivided_hyper_cube(*mesh_, size >> refinements);
      mesh_->refine_global(refinements);
      for (auto vertex = mesh_->begin_vertex(); kind_ == "layer" && vertex != mesh_->end_vertex(); ++vertex)
        if (double &z = vertex->vertex()[2]; z * size < 1.5)
          z /= 30;
    } else if (kind_ == "kershaw") {
      make_kershaw_mesh(*mesh_, 0.3);
      require(size % 6 == 0 && std::has_single_bit(size / 6),
              "the Kershaw mesh has 6, 12, 24, ... cells per direction.");
      mesh_->refine_global(std::countr_zero(size / 6));
    } else if (kind_ == "adaptive") {
      dealii::GridGenerator::hyper_cube(*mesh_);
      mesh_->refine_global(2);
      for (unsigned cycle = 0; cycle < size; ++cycle) {
        for (const auto &cell : mesh_->active_cell_iterators())
          if (cell->is_locally_owned() && std::abs(cell->center().norm() - 0.7) < cell->diameter() / 2)
            cell->set_refine_flag();
        mesh_->execute_coarsening_and_refinement();
      }
    } else if (kind_ == "file") {
      read_mesh(*mesh_, file);
      mesh_->refine_global(size);
    } else {
      dealii::Triangulation<3> refined;
      read_mesh(refined, file);
      refined.refine_global(size);
      dealii::GridGenerator::flatten_triangulation(refined, *mesh_);
    }
  }

  std::string kind_;
  std::unique_ptr<dealii::Triangulation<3>> mesh_ = std::make_unique<dealii::Triangulation<3>>();
  dealii::DoFHandler<3> dofs_;
  dealii::AffineConstraints<double> constraints_;
};

} // namespace

std::unique_ptr<const Mesh> Mesh::create(const std::string &name, const std::string &file) {
  const std::string kinds = "cube|step37|layer|kershaw|adaptive|file|flat";
  std::smatch parts;
  require(std::regex_match(name, parts, std::regex("(" + kinds + "):([0-9]{1,4}):([1-9]|1[0-2])")), "'", name,
          "' does not match KIND:SIZE:DEGREE, such as cube:64:4. The kinds are ", kinds, ".");
  const bool from_file = parts[1] == "file" || parts[1] == "flat";
  require(from_file || parts[1] == "adaptive" || std::stoi(parts[2]) > 0, "'", name,
          "' has no cells. Give it a SIZE of 1 or more.");
  require(!from_file || !file.empty(), "'", name, "' needs a mesh. Name one with --mesh.");
  return std::make_unique<DealiiMesh>(parts[1], std::stoi(parts[2]), std::stoi(parts[3]), file);
}

} // namespace quadrille::bench
