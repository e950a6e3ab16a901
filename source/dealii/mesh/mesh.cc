#include <quadrille/dealii/mesh.h>

#include "cell_checks.h"
#include "conformity.h"
#include "group_ids.h"
#include "readers.h"
#include "require_empty.h"

#include <quadrille/base/communicator.h>
#include <quadrille/dealii/version.h>

#include <deal.II/grid/grid_tools.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace quadrille {
namespace {
using namespace detail::mesh;

MeshData parse_file(const std::filesystem::path &file) {
  std::ifstream in(file, std::ios::binary);
  require(in.is_open(), "cannot open the mesh: ", std::strerror(errno), ".");
  require(!std::filesystem::is_directory(file), "the path is a directory. Pass the path of a mesh file.");
  const std::string extension = to_upper(file.extension().string());
  require(extension == ".MSH" || extension == ".VTK" || extension == ".INP" || extension == ".UCD",
          "unknown mesh file extension. Save it as Gmsh (.msh), legacy VTK (.vtk), UCD or Abaqus (.inp).");

  const std::string content(std::istreambuf_iterator<char>(in), {});
  const std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const TextScanner scanner(
      std::string_view(content).substr(content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  require(!scanner.is_at_end(), "the file is empty.");
  if (extension == ".MSH")
    return read_gmsh(scanner);
  if (extension == ".VTK")
    return read_vtk(scanner);
  return scanner.peek_remainder().starts_with('*') ? read_abaqus(scanner) : read_ucd(scanner);
}

MeshData read_file(const std::filesystem::path &file) {
  MeshData mesh = parse_file(file);
  require_supported_cells(mesh);
  return mesh;
}

/// Calls function, and prefixes the message of an error with the file name.
template <typename Function>
auto call_with_file_context(const std::filesystem::path &file, const Function &function) {
  try {
    return function();
  } catch (const Error &error) {
    fail(file.string(), ": ", std::strchr(error.what(), ' ') + 1);
  } catch (const dealii::ExceptionBase &error) {
    fail(file.string(), ": deal.II rejects the mesh (", error.get_exc_name(), ").");
  }
}

/// The arguments of create_triangulation().
template <int dim>
struct CoarseMesh {
  std::vector<dealii::Point<dim>> vertices;
  std::vector<dealii::CellData<dim>> cells;
  dealii::SubCellData faces;
};

template <int dim>
void add_element(std::vector<dealii::CellData<dim>> &cell_data, const Element &element) {
  require(element.tag.id != dealii::numbers::invalid_material_id, "deal.II reserves the id ", element.tag.id,
          ".");
  dealii::CellData<dim> &data = cell_data.emplace_back();
  for (unsigned v = 0; v < element.shape.n_nodes; ++v)
    data.vertices[to_lexicographic(v)] = element.vertices[v];
  data.material_id = element.tag.id; // A face's boundary id shares this storage.
}

template <int dim>
CoarseMesh<dim> make_coarse_mesh(const MeshData &mesh, const std::vector<BoundaryFace> &boundary) {
  CoarseMesh<dim> result;
  for (const Coordinates &point : mesh.points) {
    dealii::Point<dim> &vertex = result.vertices.emplace_back();
    for (int d = 0; d < dim; ++d)
      vertex[d] = point[d];
  }
  for (const Element &cell : mesh.elements)
    if (cell.shape.dimension == dim)
      add_element(result.cells, cell);
  for (const BoundaryFace &face : boundary)
    if constexpr (dim == 2)
      add_element(result.faces.boundary_lines, face.element);
    else
      add_element(result.faces.boundary_quads, face.element);

  dealii::GridTools::delete_unused_vertices(result.vertices, result.cells, result.faces);
  dealii::GridTools::consistently_order_cells(result.cells);
  return result;
}

} // namespace

int mesh_dimension(const std::filesystem::path &file) {
  return call_with_file_context(file, [&] { return get_cell_dimension(read_file(file)); });
}

template <int dim>
MeshGroups read_mesh(dealii::Triangulation<dim> &triangulation, const std::filesystem::path &file,
                     const MeshOptions &options) {
  const Communicator communicator(communicator_of(triangulation));
  CoarseMesh<dim> coarse_mesh;
  MeshGroups groups;
  communicator.collectively([&] {
    require_empty(triangulation);
    call_with_file_context(file, [&] {
      MeshData mesh = read_file(file);
      const unsigned dimension = get_cell_dimension(mesh);
      require(dimension == dim, "the mesh is ", dimension, "D and the triangulation ", dim,
              "D. Choose it with mesh_dimension().");
      orient_cells(mesh);
      std::vector<BoundaryFace> boundary = find_boundary_faces(mesh);
      enforce_conformity(mesh, boundary, options.coincident_faces);
      groups = assign_ids(mesh, boundary);
      coarse_mesh = make_coarse_mesh<dim>(mesh, boundary);
    });
  });
  try {
    communicator.collectively([&] {
      call_with_file_context(file, [&] {
        triangulation.create_triangulation(coarse_mesh.vertices, coarse_mesh.cells, coarse_mesh.faces);
      });
    });
  } catch (const Error &) {
    triangulation.clear();
    throw;
  }
  return groups;
}

template MeshGroups read_mesh(dealii::Triangulation<2> &, const std::filesystem::path &, const MeshOptions &);
template MeshGroups read_mesh(dealii::Triangulation<3> &, const std::filesystem::path &, const MeshOptions &);

} // namespace quadrille
