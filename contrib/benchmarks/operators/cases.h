// The benchmark cases of quadrille-bench.
#pragma once

#include <quadrille/base/tensor.h>
#include <quadrille/matrix_free/space_options.h>

#include <map>
#include <string>

namespace quadrille::bench {

enum class MeshKind { multilinear, affine, curved, hanging, shuffled, file };

/// `standard` is Laplace or mass. `user_laplace` is Laplace, compared with a user-written copy. `robin` and
/// `interior_penalty` are Laplace with face terms.
enum class PhysicsKind { standard, user_laplace, robin, interior_penalty, elasticity, neo_hookean };

struct Case {
  std::string title;
  MeshKind mesh = MeshKind::multilinear;
  Rule rule = Rule::gauss;
  int dim = 3, n_components = 1;
  bool mass = false, renumbered = false;
  PhysicsKind physics_kind = PhysicsKind::standard;
  bool use_user_physics = false;

  bool has_faces() const {
    return physics_kind == PhysicsKind::robin || physics_kind == PhysicsKind::interior_penalty;
  }
  bool is_solid() const { return physics_kind >= PhysicsKind::elasticity; }
};

/// A case at one degree and size.
struct Task {
  Case config;
  int degree;
  double n_dofs;

  /// Returns the approximate number of cells.
  double n_cells() const {
    return n_dofs / config.n_components /
           power(degree + (config.physics_kind == PhysicsKind::interior_penalty ? 1 : 0), config.dim);
  }
  int n_q_points_1d() const { return n_points_1d(degree, config.rule); }
  double n_points() const { return n_cells() * power(n_q_points_1d(), config.dim); }
};

inline Case make_face_case(const std::string &title, MeshKind mesh,
                           PhysicsKind physics_kind = PhysicsKind::interior_penalty) {
  return {title, mesh, Rule::gauss, 3, 1, false, false, physics_kind};
}

inline const std::map<std::string, Case> cases = {
    {"gauss", {"Laplace, p+1 Gauss points"}},
    {"bk1", {"BK1: mass, p+2 Gauss points", MeshKind::multilinear, Rule::gauss_plus_one, 3, 1, true}},
    {"bk2", {"BK2: BK1 with three components", MeshKind::multilinear, Rule::gauss_plus_one, 3, 3, true}},
    {"bk3", {"BK3: Laplace, p+2 Gauss points", MeshKind::multilinear, Rule::gauss_plus_one}},
    {"bk4", {"BK4: BK3 with three components", MeshKind::multilinear, Rule::gauss_plus_one, 3, 3}},
    {"bk5", {"BK5: Laplace, Gauss-Lobatto points", MeshKind::multilinear, Rule::lobatto}},
    {"bk6", {"BK6: BK5 with three components", MeshKind::multilinear, Rule::lobatto, 3, 3}},
    {"affine", {"Laplace on affine cells", MeshKind::affine}},
    {"curved", {"Laplace on curved cells", MeshKind::curved}},
    {"2d", {"Laplace in 2D", MeshKind::multilinear, Rule::gauss, 2}},
    {"own",
     {"Laplace, beside a user's own", MeshKind::multilinear, Rule::gauss, 3, 1, false, false,
      PhysicsKind::user_laplace}},
    {"elasticity",
     {"Linear elasticity", MeshKind::multilinear, Rule::gauss, 3, 3, false, false, PhysicsKind::elasticity}},
    {"neo-hookean",
     {"Neo-Hookean Jacobian", MeshKind::multilinear, Rule::gauss, 3, 3, false, false,
      PhysicsKind::neo_hookean}},
    {"robin", make_face_case("Laplace with a Robin term on the whole boundary", MeshKind::multilinear,
                             PhysicsKind::robin)},
    {"dg", make_face_case("Interior penalty Laplace", MeshKind::multilinear)},
    {"dg-affine", make_face_case("Interior penalty Laplace on affine cells", MeshKind::affine)},
    {"dg-curved", make_face_case("Interior penalty Laplace on curved cells", MeshKind::curved)},
    {"dg-hanging", make_face_case("Interior penalty Laplace with hanging faces", MeshKind::hanging)},
    {"dg-shuffled",
     make_face_case("Interior penalty Laplace on cells rotated and shuffled at random", MeshKind::shuffled)},
    {"hanging", {"Laplace with hanging nodes", MeshKind::hanging}},
    {"shuffled", {"Laplace on cells rotated and shuffled at random", MeshKind::shuffled}},
    {"shuffled-renumbered",
     {"Laplace on shuffled cells, after renumber()", MeshKind::shuffled, Rule::gauss, 3, 1, false, true}},
    {"file", {"Laplace on the refined --mesh", MeshKind::file}},
    {"file-renumbered",
     {"Laplace on the refined --mesh, after renumber()", MeshKind::file, Rule::gauss, 3, 1, false, true}},
};

} // namespace quadrille::bench
