// The fixture for tests that run quadrille-solve.
#pragma once

#include "run_program.h"

class Solve : public ProgramTest {
protected:
  /// `options` is split at spaces; `mesh` is one argument.
  ProcessResult run_solver(const std::string &mesh, const std::string &options, int rank_count = 1) const {
    std::vector<std::string> arguments = {PROGRAM, "--mesh", mesh};
    std::istringstream in(options);
    arguments.insert(arguments.end(), std::istream_iterator<std::string>(in), {});
    return run_program(arguments, rank_count);
  }

  nlohmann::json solve_and_verify(const std::string &mesh, const std::string &options,
                                  int rank_count = 1) const {
    SCOPED_TRACE(mesh + " " + options);
    return parse_verified_report(run_solver(mesh, options + " --verify --json", rank_count), rank_count);
  }

  /// Parses the report of a run with --verify --json, and expects the operator to match the reference.
  static nlohmann::json parse_verified_report(const ProcessResult &process, int rank_count = 1) {
    nlohmann::json result = process.parse_json();
    EXPECT_LT(result.at("relative_difference"), 1e-12);
    EXPECT_GT(result.at("relative_difference"), 0)
        << "independent computations must differ by rounding errors";
    EXPECT_EQ(result.at("ranks"), rank_count);
    return result;
  }

  static void expect_norm(const nlohmann::json &result, double expected, double relative_tolerance) {
    EXPECT_NEAR(result.at("l2_norm"), expected, relative_tolerance * expected);
  }
};
