// The Poisson problems of quadrille-bench-solvers, set up with deal.II.
#pragma once

#include <quadrille/matrix_free/operator.h>

namespace quadrille::bench {

struct System {
  Operator<double> A;
  Vector<double> b;
};

/// A mesh, its DoFs and the constraints u = 0 on the boundary.
class Mesh {
public:
  /// `name` is KIND:SIZE:DEGREE; docs/solvers.md lists the kinds. Collective.
  static std::unique_ptr<const Mesh> create(const std::string &name, const std::string &file);
  virtual ~Mesh() = default;

  /// Creates the operator and the right-hand side. Collective.
  virtual System make_system() const = 0;

  double mesh_seconds = 0, dofs_seconds = 0;
};

} // namespace quadrille::bench
