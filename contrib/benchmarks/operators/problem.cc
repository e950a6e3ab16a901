#include "problem.h"
#include "box.h"
#include "user_physics.h"

#include <quadrille/dealii/faces.h>
#include <quadrille/dealii/mesh.h>
#include <quadrille/dealii/renumber.h>
#include <quadrille/physics/boundary.h>
#include <quadrille/physics/elasticity.h>
#include <quadrille/physics/interior_penalty.h>
#include <quadrille/physics/laplace.h>
#include <quadrille/physics/mass.h>
#include <quadrille/physics/neo_hookean.h>

#include <deal.II/base/multithread_info.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/shared_tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_tools.h>
#include <deal.II/fe/mapping_q.h>

#include <chrono>
#include <numeric>
#include <random>

namespace quadrille::bench {
namespace {

template <int dim>
std::unique_ptr<dealii::Triangulation<dim>> make_empty_mesh() {
  using Shared = dealii::parallel::shared::Triangulation<dim>;
  if (dealii::Utilities::MPI::n_mpi_processes(MPI_COMM_WORLD) == 1)
    return std::make_unique<dealii::Triangulation<dim>>();
  return std::make_unique<Shared>(MPI_COMM_WORLD, Shared::none, false, Shared::partition_zorder);
}

template <int dim>
std::size_t count_cells_at_hanging_faces(const dealii::Triangulation<dim> &mesh) {
  std::size_t count = 0;
  for (const auto &cell : mesh.active_cell_iterators()) {
    bool has_hanging_face = false;
    for (const unsigned f : cell->face_indices())
      has_hanging_face =
          has_hanging_face ||
          (!cell->at_boundary(f) && (cell->neighbor_is_coarser(f) || cell->face(f)->has_children()));
    count += has_hanging_face ? 1 : 0;
  }
  return count;
}

/// Renumbers the distinct values of `indices`, which are below `range`, to 0, 1, 2, ... in ascending order.
/// Returns their count.
int compress_indices(std::vector<int> &indices, std::size_t range) {
  std::vector<int> new_indices(range + 1);
  for (const int index : indices)
    new_indices[index + 1] = 1;
  std::partial_sum(new_indices.begin(), new_indices.end(), new_indices.begin());
  for (int &index : indices)
    index = new_indices[index];
  return new_indices.back();
}

template <int dim>
class DealiiProblem : public Problem {
public:
  DealiiProblem(const Task &task, const std::string &file)
      : kind_(task.config.mesh), degree_(task.degree), n_components_(task.config.n_components) {
    if (kind_ == MeshKind::file) {
      require(!file.empty(), "the file cases need a mesh. Name one with --mesh.");
      read_mesh(*mesh_, file);
      while (mesh_->n_active_cells() * std::sqrt(power(2, dim)) < task.n_cells())
        mesh_->refine_global();
    } else {
      box_.make_mesh(*mesh_, task.n_cells());
    }
    if (kind_ == MeshKind::curved)
      mapping_ = box_.make_curved_mapping(*mesh_, get_mapping_degree());
    if (kind_ == MeshKind::hanging)
      n_cells_at_hanging_faces = count_cells_at_hanging_faces(*mesh_);
    dofs_.reinit(*mesh_);
    if (task.config.physics_kind == PhysicsKind::interior_penalty)
      dofs_.distribute_dofs(dealii::FE_DGQ<dim>(degree_));
    else
      dofs_.distribute_dofs(dealii::FESystem<dim>(dealii::FE_Q<dim>(degree_), n_components_));
    if (task.config.renumbered)
      renumber(dofs_);
    if (kind_ == MeshKind::hanging)
      dealii::DoFTools::make_hanging_node_constraints(dofs_, constraints_);
    if (!task.config.has_faces())
      dealii::DoFTools::make_zero_boundary_constraints(dofs_, constraints_);
    constraints_.close();
    n_cells = mesh_->n_active_cells();
    state_scale = 0.01 / (degree_ * degree_ * std::pow(n_cells, 1. / dim));

    std::mt19937_64 random(1);
    input.resize(dofs_.n_dofs());
    std::ranges::generate(input, [&] { return std::uniform_real_distribution<>(-1, 1)(random); });
    for (const auto &line : constraints_.get_lines())
      input[line.index] = 0;
  }

  Operators make_operators(const Case &config, bool reproducible, bool with_float) const override {
    const auto start = std::chrono::steady_clock::now();
    const Space<dim> space(*mapping_, dofs_, constraints_, {config.rule, reproducible});
    const auto make_in_precision = [&](auto number) {
      using Number = decltype(number);
      if (config.physics_kind != PhysicsKind::standard)
        return make_nonstandard_operator<Number>(space, config);
      return config.mass ? make_operator<Number>(space, Mass{}, 1)
                         : make_operator<Number>(space, Laplace{}, 1);
    };
    Operators result{make_in_precision(0.),
                     {},
                     std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                     space.get_tables()->get_device_bytes()};
    for (const FaceTerm &term : result.in_double.get_terms())
      result.table_bytes += term.faces->get_device_bytes();
    if (with_float)
      result.in_float = make_in_precision(0.F);
    return result;
  }

  template <typename Number>
  Operator<Number> make_nonstandard_operator(const Space<dim> &space, const Case &config) const {
    if (config.physics_kind == PhysicsKind::user_laplace)
      return config.use_user_physics ? make_operator<Number>(space, UserLaplace{}, 1)
                                     : make_operator<Number>(space, Laplace{}, 1);
    if (config.has_faces()) {
      Operator<Number> A = make_operator<Number>(space, Laplace{}, 1);
      const Faces<dim> boundary = boundary_faces(*mapping_, space);
      const double penalty = degree_ * (degree_ + 1);
      if (config.physics_kind == PhysicsKind::interior_penalty)
        A += make_term(interior_faces(*mapping_, space), InteriorPenalty{}, 1, penalty);
      A += config.physics_kind == PhysicsKind::robin ? make_term(boundary, Robin{}, 1)
                                                     : make_term(boundary, Nitsche{}, 1, 2 * penalty);
      return A;
    }
    if (config.physics_kind == PhysicsKind::elasticity)
      return make_operator<Number>(space, Elasticity{}, 2, 1);
    Vector<double> u = extract_owned_part(input, space.get_tables()->layout());
    u *= state_scale;
    if (config.use_user_physics) {
      PointValues state = space.point_values(Parts::gradients);
      state.update(u);
      return make_operator<Number>(space, NeoHookeanTangent{}, 2, 1, state.gradients());
    }
    Jacobian<Number> J = make_jacobian<Number>(space, NeoHookean{}, 2, 1);
    J.linearize_at(u);
    return J.copy();
  }

  std::variant<DealiiObjects<2>, DealiiObjects<3>> get_dealii_objects() const override {
    return DealiiObjects<dim>{*mapping_, dofs_, constraints_};
  }

  PlainMesh make_plain_mesh(bool lexicographic, std::vector<int> &dof_indices) const override {
    std::vector<typename Space<dim>::CellIterator> cells;
    std::vector<int> cell_indices;
    for (const auto &cell : dofs_.active_cell_iterators())
      if (cell->is_locally_owned()) {
        cells.push_back(cell);
        cell_indices.push_back(lexicographic ? box_.get_cell_index(cell->active_cell_index())
                                             : cell->active_cell_index());
      }
    PlainMesh result{
        dim, degree_, n_components_, get_mapping_degree(), compress_indices(cell_indices, n_cells), 0};

    const auto &element = dofs_.get_fe();
    const auto hierarchic = dealii::FETools::lexicographic_to_hierarchic_numbering<dim>(degree_);
    const dealii::QGaussLobatto<dim> mapping_nodes(get_mapping_degree() + 1);
    std::vector<dealii::types::global_dof_index> indices(element.n_dofs_per_cell());
    std::vector<int> dofs_by_node(input.size() * n_components_, -1);
    result.nodes.resize(cells.size() * hierarchic.size());
    result.coordinates.resize(cells.size() * dim * mapping_nodes.size());
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const auto &cell = cells[k];
      const std::size_t cell_index = cell_indices[k];
      cell->get_dof_indices(indices);
      for (unsigned n = 0; n < hierarchic.size(); ++n) {
        const auto get_dof_index = [&](int c) {
          return indices[element.component_to_system_index(c, hierarchic[n])];
        };
        const std::size_t node =
            lexicographic ? box_.get_node_index(cell->active_cell_index(), degree_, n) : get_dof_index(0);
        result.nodes[cell_index * hierarchic.size() + n] = node;
        for (int c = 0; c < n_components_; ++c)
          dofs_by_node[node * n_components_ + c] = get_dof_index(c);
      }
      for (unsigned q = 0; q < mapping_nodes.size(); ++q) {
        const auto x = kind_ == MeshKind::curved ? box_.map_to_curved_cell(*cell, mapping_nodes.point(q))
                                                 : cell->vertex(q);
        for (int d = 0; d < dim; ++d)
          result.coordinates[(cell_index * dim + d) * mapping_nodes.size() + q] = x[d];
      }
    }
    result.n_dofs = n_components_ * compress_indices(result.nodes, input.size());
    for (int &node : result.nodes)
      node *= n_components_;
    dof_indices.assign(dofs_by_node.begin(), std::remove(dofs_by_node.begin(), dofs_by_node.end(), -1));
    return result;
  }

private:
  int get_mapping_degree() const { return kind_ == MeshKind::curved ? std::max(2, degree_) : 1; }

  MeshKind kind_;
  int degree_, n_components_;
  Box<dim> box_{kind_};
  std::unique_ptr<dealii::Triangulation<dim>> mesh_ = make_empty_mesh<dim>();
  dealii::DoFHandler<dim> dofs_;
  std::unique_ptr<dealii::Mapping<dim>> mapping_ = std::make_unique<dealii::MappingQ<dim>>(1);
  dealii::AffineConstraints<double> constraints_;
};

} // namespace

std::shared_ptr<const Problem> Problem::create(const Task &task, const std::string &file) {
  if (task.config.dim == 2)
    return std::make_shared<DealiiProblem<2>>(task, file);
  return std::make_shared<DealiiProblem<3>>(task, file);
}

void limit_dealii_to_one_thread() { dealii::MultithreadInfo::set_thread_limit(1); }

} // namespace quadrille::bench
