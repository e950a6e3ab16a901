// The operators of other libraries. CMake compiles the source of each library that it finds.
#pragma once

#include "problem.h"
#include "settings.h"

#include <quadrille/matrix_free/kernel/by_degree.h>

#include <functional>

namespace quadrille::bench {

/// The operator of a task in another library, applied to Problem::input.
class Peer {
public:
  virtual ~Peer() = default;
  virtual void apply() = 0;
  /// Returns this rank's contribution to the result, in deal.II's global DoF numbering. The result is the sum
  /// over all ranks.
  virtual std::vector<double> get_result() = 0;
};

/// One configuration of a peer. Only the fastest is reported.
struct Variant {
  std::string setting;
  double bytes; ///< An estimate of its device memory.
  std::function<std::unique_ptr<Peer>(const Problem &)> create;
};

/// libCEED. Each of these functions returns an empty list if its peer does not support the task.
std::vector<Variant> list_ceed_variants(const Task &task, const Settings &settings);
/// deal.II's MatrixFree on a CPU, and its Portable::MatrixFree on a GPU.
std::vector<Variant> list_dealii_variants(const Task &task, const Settings &settings);

/// Quadrille with the physics of user_physics.h.
std::vector<Variant> list_user_physics_variants(const Task &task, const Settings &settings);

} // namespace quadrille::bench
