// libCEED's operators, with stored geometry factors. On an error, libCEED's handler prints a message and
// aborts.
#pragma once

#include "plain_mesh.h"

#include <quadrille/matrix_free/element/basis.h>

#include <ceed.h>

#include <string>

namespace quadrille::bench::ceed {

/// An RAII wrapper of a libCEED handle.
template <typename Handle, int (*destroy)(Handle *)>
struct UniqueHandle {
  UniqueHandle() = default;
  UniqueHandle(const UniqueHandle &) = delete;
  UniqueHandle &operator=(const UniqueHandle &) = delete;
  ~UniqueHandle() { destroy(&handle); }
  operator Handle() const { return handle; }
  Handle handle = nullptr;
};

struct Context : UniqueHandle<Ceed, CeedDestroy> {
  /// `headers` is the directory that contains ceed/jit-source.
  Context(const std::string &backend, const std::string &headers);
};

struct Vector : UniqueHandle<CeedVector, CeedVectorDestroy> {
  /// Leaves the values uninitialized.
  Vector(Ceed context, CeedSize size);
  Vector(Ceed context, const std::vector<double> &values);
  std::vector<double> to_host() const;
};

struct Operator : UniqueHandle<CeedOperator, CeedOperatorDestroy> {
  /// The mass or Laplace operator from libCEED's gallery.
  Operator(Ceed context, const PlainMesh &mesh, Rule rule, bool mass);
  /// The neo-Hookean Jacobian at `displacement`, or linear elasticity if it is empty.
  Operator(Ceed context, const PlainMesh &mesh, const std::vector<double> &displacement);
};

/// Returns the installed back ends that may be the fastest.
std::vector<std::string> get_default_backends();

} // namespace quadrille::bench::ceed
