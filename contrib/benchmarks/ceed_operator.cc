#include "ceed_operator.h"

#include "ceed_solids.h"

#include <quadrille/base/tensor.h>

#include <ceed/backend.h>

#include <array>
#include <filesystem>
#include <mutex>

namespace quadrille::bench::ceed {
namespace {

/// libCEED fills its registries on first use, with no lock.
std::mutex registry_mutex;

using Strides = std::array<CeedInt, 3>;

struct GalleryQFunction : UniqueHandle<CeedQFunction, CeedQFunctionDestroy> {
  GalleryQFunction(Ceed context, const std::string &name) {
    const std::lock_guard lock(registry_mutex);
    CeedQFunctionCreateInteriorByName(context, name.c_str(), &handle);
  }
};

struct SourceQFunction : UniqueHandle<CeedQFunction, CeedQFunctionDestroy> {
  struct FieldDescriptor {
    const char *name;
    int size;
    CeedEvalMode mode;
  };
  SourceQFunction(Ceed context, CeedQFunctionUser function, const std::string &name,
                  const std::vector<FieldDescriptor> &inputs, const FieldDescriptor &output) {
    CeedQFunctionCreateInterior(context, 1, function, ("ceed_solids.h:" + name).c_str(), &handle);
    for (const FieldDescriptor &input : inputs)
      CeedQFunctionAddInput(handle, input.name, input.size, input.mode);
    CeedQFunctionAddOutput(handle, output.name, output.size, output.mode);
  }
};

struct DofRestriction : UniqueHandle<CeedElemRestriction, CeedElemRestrictionDestroy> {
  DofRestriction(Ceed context, const PlainMesh &mesh) {
    CeedElemRestrictionCreate(context, mesh.n_cells, power(mesh.degree + 1, mesh.dim), mesh.n_components, 1,
                              mesh.n_dofs, CEED_MEM_HOST, CEED_COPY_VALUES, mesh.nodes.data(), &handle);
  }
};

struct LagrangeBasis : UniqueHandle<CeedBasis, CeedBasisDestroy> {
  LagrangeBasis(Ceed context, const PlainMesh &mesh, Rule rule, int n_components, int degree) {
    CeedBasisCreateTensorH1Lagrange(context, mesh.dim, n_components, degree + 1,
                                    n_points_1d(mesh.degree, rule),
                                    rule == Rule::lobatto ? CEED_GAUSS_LOBATTO : CEED_GAUSS, &handle);
  }
};

/// A strided restriction, for values that no two cells share.
struct StridedRestriction : UniqueHandle<CeedElemRestriction, CeedElemRestrictionDestroy> {
  StridedRestriction(Ceed context, int n_cells, int n_nodes, int n_components, const CeedInt *strides)
      : size(CeedSize{n_cells} * n_nodes * n_components) {
    CeedElemRestrictionCreateStrided(context, n_cells, n_nodes, n_components, size, strides, &handle);
  }
  CeedSize size;
};

void compute_factors(Ceed context, const PlainMesh &mesh, Rule rule, CeedQFunction physics,
                     const StridedRestriction &points, CeedVector factors) {
  const int nodes = power(mesh.mapping_degree + 1, mesh.dim);
  const LagrangeBasis mapping(context, mesh, rule, mesh.dim, mesh.mapping_degree);
  const StridedRestriction cells(context, mesh.n_cells, nodes, mesh.dim,
                                 Strides{1, nodes, mesh.dim * nodes}.data());
  UniqueHandle<CeedOperator, CeedOperatorDestroy> build;
  CeedOperatorCreate(context, physics, nullptr, nullptr, &build.handle);
  CeedOperatorSetField(build, "dx", cells, mapping, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(build, "weights", CEED_ELEMRESTRICTION_NONE, mapping, CEED_VECTOR_NONE);
  CeedOperatorSetField(build, "qdata", points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(build, Vector(context, mesh.coordinates), factors, CEED_REQUEST_IMMEDIATE);
}

} // namespace

Context::Context(const std::string &backend, const std::string &headers) {
  const std::lock_guard lock(registry_mutex);
  CeedInit(backend.c_str(), &handle);
  // libCEED drops what follows the last slash.
  CeedAddJitSourceRoot(handle, (headers + "/").c_str());
  CeedAddJitSourceRoot(handle, QUADRILLE_BENCHMARK_SOURCES "/");
}

Vector::Vector(Ceed context, CeedSize size) { CeedVectorCreate(context, size, &handle); }

Vector::Vector(Ceed context, const std::vector<double> &values)
    : Vector(context, static_cast<CeedSize>(values.size())) {
  CeedVectorSetArray(handle, CEED_MEM_HOST, CEED_COPY_VALUES, const_cast<double *>(values.data()));
}

std::vector<double> Vector::to_host() const {
  CeedSize size = 0;
  CeedVectorGetLength(handle, &size);
  const CeedScalar *values = nullptr;
  CeedVectorGetArrayRead(handle, CEED_MEM_HOST, &values);
  std::vector<double> copy(values, values + size);
  CeedVectorRestoreArrayRead(handle, &values);
  return copy;
}

Operator::Operator(Ceed context, const PlainMesh &mesh, Rule rule, bool mass) {
  const int dim = mesh.dim, points_1d = n_points_1d(mesh.degree, rule), n_points = power(points_1d, dim),
            n_factors = mass ? 1 : dim * (dim + 1) / 2;
  const std::string physics = mass ? "Mass" : "Poisson", dim_suffix = std::to_string(dim) + "D",
                    build = physics + dim_suffix + "Build",
                    apply = (mesh.n_components == 3 ? "Vector3" : "") + physics + (mass ? "" : dim_suffix) +
                            "Apply";

  const StridedRestriction points(context, mesh.n_cells, n_points, n_factors, CEED_STRIDES_BACKEND);
  const Vector factors(context, points.size);
  if (mesh.mapping_degree < points_1d) {
    compute_factors(context, mesh, rule, GalleryQFunction(context, build), points, factors);
  } else {
    // /gpu/cuda/gen gives wrong factors where the mapping has more nodes than there are points.
    const Context host("/cpu/self/opt/blocked", {});
    Strides strides{};
    CeedElemRestrictionGetLLayout(points, strides.data());
    const Vector host_factors(host, points.size);
    compute_factors(host, mesh, rule, GalleryQFunction(host, build),
                    {host, mesh.n_cells, n_points, n_factors, strides.data()}, host_factors);
    CeedVectorSetArray(factors, CEED_MEM_HOST, CEED_COPY_VALUES, host_factors.to_host().data());
  }

  const LagrangeBasis basis(context, mesh, rule, mesh.n_components, mesh.degree);
  const DofRestriction dof_restriction(context, mesh);
  CeedOperatorCreate(context, GalleryQFunction(context, apply), nullptr, nullptr, &handle);
  CeedOperatorSetField(handle, mass ? "u" : "du", dof_restriction, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(handle, "qdata", points, CEED_BASIS_NONE, factors);
  CeedOperatorSetField(handle, mass ? "v" : "dv", dof_restriction, basis, CEED_VECTOR_ACTIVE);
}

Operator::Operator(Ceed context, const PlainMesh &mesh, const std::vector<double> &displacement) {
  const StridedRestriction points(context, mesh.n_cells, power(mesh.degree + 1, 3), 10, CEED_STRIDES_BACKEND);
  const LagrangeBasis basis(context, mesh, Rule::gauss, 3, mesh.degree);
  const DofRestriction dof_restriction(context, mesh);
  const SourceQFunction::FieldDescriptor du{"du", 9, CEED_EVAL_GRAD}, dv{"dv", 9, CEED_EVAL_GRAD},
      qdata{"qdata", 10, CEED_EVAL_NONE}, stored{"state", 10, CEED_EVAL_NONE};
  const Vector factors(context, points.size);
  compute_factors(context, mesh, Rule::gauss,
                  SourceQFunction(context, store_geometry, "store_geometry",
                                  {{"dx", 9, CEED_EVAL_GRAD}, {"weights", 1, CEED_EVAL_WEIGHT}}, qdata),
                  points, factors);
  const auto create_operator = [&](CeedQFunction physics, CeedOperator &result) {
    CeedOperatorCreate(context, physics, nullptr, nullptr, &result);
    CeedOperatorSetField(result, "du", dof_restriction, basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(result, "qdata", points, CEED_BASIS_NONE, factors);
  };

  if (displacement.empty()) {
    create_operator(SourceQFunction(context, apply_elasticity, "apply_elasticity", {du, qdata}, dv), handle);
  } else {
    const Vector state(context, points.size);
    UniqueHandle<CeedOperator, CeedOperatorDestroy> store;
    create_operator(SourceQFunction(context, store_state, "store_state", {du, qdata}, stored), store.handle);
    CeedOperatorSetField(store, "state", points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
    CeedOperatorApply(store, Vector(context, displacement), state, CEED_REQUEST_IMMEDIATE);
    create_operator(SourceQFunction(context, apply_neo_hookean, "apply_neo_hookean", {du, qdata, stored}, dv),
                    handle);
    CeedOperatorSetField(handle, "state", points, CEED_BASIS_NONE, state);
  }
  CeedOperatorSetField(handle, "dv", dof_restriction, basis, CEED_VECTOR_ACTIVE);
}

std::vector<std::string> get_default_backends() {
  if (on_gpu)
    return {"/gpu/cuda/gen"};
  const Context preferred("/cpu/self", {});
  const char *name = nullptr;
  CeedGetResource(preferred, &name);
  const std::string family = std::filesystem::path(name).parent_path();
  return {family + "/blocked", family + "/serial"};
}

} // namespace quadrille::bench::ceed
