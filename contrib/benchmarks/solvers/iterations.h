// The speed of a CG iteration on the CEED bake-off problems.
#pragma once

#include "../operators/problem.h"

#include <nlohmann/json.hpp>

#include <future>

namespace quadrille::bench {

/// Runs `step_count` iterations of unpreconditioned CG from x = 0.
using FixedStepSolver = std::function<void(Vector<double> &x, const Vector<double> &b, unsigned step_count)>;

/// Returns a CG solver for each libCEED back end and DoF numbering. It uses libCEED's operator, without
/// boundary conditions, and the vendor's BLAS.
std::vector<FixedStepSolver> make_ceed_solvers(const Problem &problem, Rule rule, std::launch launch);

/// Sets up BP3 and BP5 at one degree, also with libCEED if it is installed. The returned function times them
/// and returns a table row for each.
std::function<std::vector<nlohmann::ordered_json>()> prepare_iterations(int degree, double n_dofs,
                                                                        std::launch launch);

} // namespace quadrille::bench
