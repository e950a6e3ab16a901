/// @file
/// Readers and generators of quadrilateral and hexahedral meshes. See docs/meshes.md.
#pragma once

#include <deal.II/grid/tria.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace quadrille {

/// @addtogroup dealii
/// @{

/// How read_mesh() treats two boundary faces that have the same coordinates but different vertices.
enum class CoincidentFaces {
  error, ///< Throw an Error that locates the interface.
  merge, ///< Merge their vertices, so that the two faces become one interior face.
  keep   ///< Keep both as boundary faces: the two sides of a crack.
};

/// The options of read_mesh().
struct MeshOptions {
  CoincidentFaces coincident_faces = CoincidentFaces::error; ///< The policy for coincident faces.
};

/// The named groups of cells, or of boundary faces, in a mesh file.
struct NamedGroups {
  /// The ids of each group. They select exactly its members. Most groups have one id; a union of other
  /// groups, such as one material on two Abaqus element blocks, has several.
  std::map<std::string, std::set<unsigned int>> ids;

  /// The groups that no set of ids selects, each with the cause and the remedy.
  std::map<std::string, std::string> unavailable;

  /// Looks up the ids of a group. Not collective.
  /// @param name The name in the file. Letter case matters only between names that differ in nothing else.
  /// @return The material or boundary ids that select the members of the group; at least one.
  /// @throws Error if there is no such group, with a list of the names; or if the group is unavailable.
  std::set<unsigned int> get_ids(const std::string &name) const;

  /// Looks up the id of a group that has exactly one. Not collective.
  /// @param name The name in the file, matched as in get_ids().
  /// @return The material or boundary id of the members of the group.
  /// @throws Error as get_ids() does, and if the group has several ids.
  unsigned int get_id(const std::string &name) const;
};

/// The named groups of a mesh file. It is the same on every rank.
struct MeshGroups {
  NamedGroups materials;  ///< Groups of cells, with their material ids.
  NamedGroups boundaries; ///< Groups of boundary faces, with their boundary ids.
};

/// Reads the dimension of the cells in a mesh file. Not collective.
/// @param file A file in one of the formats of read_mesh().
/// @return 2 or 3.
/// @throws Error if the file is unreadable or malformed, or has unsupported cells.
int mesh_dimension(const std::filesystem::path &file);

/// Fills a triangulation from a mesh file, with its material and boundary ids. Collective if the
/// triangulation is parallel.
/// @tparam dim The dimension of the cells in the file; see mesh_dimension().
/// @param triangulation An empty triangulation, serial or parallel.
/// @param file A Gmsh (.msh), legacy VTK (.vtk), UCD (.ucd, .inp) or Abaqus (.inp) file.
/// @param options The policy for coincident faces.
/// @return The names of the material and boundary groups, with their ids.
/// @throws Error on every rank if the triangulation is not empty, or the file is unreadable, malformed or
/// unsupported, or its mesh is invalid, nonconforming or not of dimension `dim`. The triangulation is then
/// unchanged.
template <int dim>
MeshGroups read_mesh(dealii::Triangulation<dim> &triangulation, const std::filesystem::path &file,
                     const MeshOptions &options = {});

/// Fills a triangulation with the Kershaw mesh of the CEED benchmarks: the unit cube in 6 x 6 x 6 cells.
/// Global refinement gives the finer Kershaw meshes. Collective if the triangulation is parallel.
/// @param triangulation An empty triangulation, serial or parallel.
/// @param epsilon The anisotropy parameter. The cells are cubes for 1, and their aspect ratio and skewness
/// increase as it approaches 0.
/// @throws Error if `epsilon` is outside (0, 1] or the triangulation is not empty.
void make_kershaw_mesh(dealii::Triangulation<3> &triangulation, double epsilon);

/// @}

} // namespace quadrille
