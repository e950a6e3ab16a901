#include "solve_fixture.h"
#include "support.h"

namespace {
using nlohmann::json;
using testing::HasSubstr;

/// The highest degree in solutions.json.
constexpr int max_reference_degree = 6;

/// Solves on the meshes of QUADRILLE_TEST_DATA. The parameter is the polynomial degree.
class SolveOutsideMeshes : public Solve, public testing::WithParamInterface<int> {
protected:
  void SetUp() override {
    Solve::SetUp();
    if (!std::filesystem::exists(mesh_directory))
      GTEST_SKIP() << "no meshes in " << mesh_directory;
  }
  const std::filesystem::path mesh_directory = get_test_data_path("meshes");
};

TEST_F(Solve, GivesTheDofCountsIterationsAndNormsOfStep64) {
  const int expected_dofs[] = {343, 2197, 15625, 117649}, expected_iterations[] = {27, 60, 114, 227};
  const double expected_norms[] = {0.0205439, 0.0205269, 0.0205261, 0.0205261};
  for (int cycle = 0; cycle < 4; ++cycle) {
    const json result = run_solver("cube", "--json --preconditioner none --tolerance 1e-12 --refine " +
                                               std::to_string(cycle + 1))
                            .parse_json();
    EXPECT_EQ(result.at("dofs"), expected_dofs[cycle]);
    // The order of summation can move the last step across the tolerance.
    EXPECT_NEAR(result.at("iterations"), expected_iterations[cycle], 1);
    EXPECT_NEAR(result.at("l2_norm"), expected_norms[cycle], 5e-8);
  }
}

TEST_F(Solve, WithoutOptionsSolvesStep64AndPrintsAReport) {
  const ProcessResult process = run_program({PROGRAM});
  EXPECT_EQ(process.exit_code, 0);
  EXPECT_THAT(process.standard_output, testing::ContainsRegex("4096 +117649 .* 0\\.020526"));
  EXPECT_THAT(process.standard_output, HasSubstr("multigrid"));
  EXPECT_THAT(process.standard_output, testing::Not(HasSubstr("Warning")));
  EXPECT_EQ(process.standard_error, "");
  EXPECT_THAT(run_program({PROGRAM, "--help"}).standard_output, HasSubstr("--preconditioner"));
}

TEST_F(Solve, EachPreconditionerSavesIterationsAndKeepsTheSolution) {
  int previous_iterations = 1000;
  for (const std::string name : {"none", "jacobi", "chebyshev", "multigrid"}) {
    const json result =
        run_solver("cube", "--json --refine 3 --tolerance 1e-12 --preconditioner " + name).parse_json();
    expect_norm(result, 0.02052610101, 1e-9);
    EXPECT_LT(result.at("iterations"), previous_iterations) << name;
    previous_iterations = result.at("iterations");
  }
}

TEST_F(Solve, ApproachesTheExactSolutionsOnTheBallAndTheKershawMesh) {
  // u = (1 - r²)/6, and u = sin πx sin πy sin πz.
  expect_norm(solve_and_verify("ball", "--problem laplace --refine 1"), std::sqrt(8 * M_PI / 945), 1e-4);
  expect_norm(solve_and_verify("kershaw:0.3", "--problem laplace --refine 1"), std::sqrt(0.125), 1e-3);
}

TEST_F(Solve, GivesTheSameSolutionOnOneToThreeRanks) {
  for (const std::string problem : {"laplace", "helmholtz", "elasticity"}) {
    const std::string options = "--degree 2 --refine 1 --tolerance 1e-11 --problem " + problem;
    const json serial = solve_and_verify("ball", options);
    EXPECT_EQ(serial.at("reference"), "assembled matrix");
    for (const int rank_count : {2, 3}) {
      const json parallel = solve_and_verify("ball", options, rank_count);
      EXPECT_EQ(parallel.at("dofs"), serial.at("dofs"));
      expect_norm(parallel, serial.at("l2_norm"), 1e-9);
      EXPECT_NEAR(parallel.at("iterations"), serial.at("iterations"), 1);
    }
  }
}

TEST_F(Solve, AdaptiveRefinementReducesTheErrorOnOneAndThreeRanks) {
  const double exact_norm = 0.04126148961; // From the Fourier series.
  for (const int rank_count : {1, 3}) {
    const json cycles =
        solve_and_verify("square", "--problem laplace --degree 1 --refine 3 --adapt 4", rank_count)
            .at("cycles");
    ASSERT_EQ(cycles.size(), 5U);
    EXPECT_LT(cycles[4].at("cells"), 64 * 256 / 4);
    expect_norm(cycles[4], exact_norm, (1 - cycles[0].at("l2_norm").get<double>() / exact_norm) / 5);
    EXPECT_GT(solve_and_verify("cube", "--problem elasticity --degree 2 --refine 2 --adapt 1", rank_count)
                  .at("cells"),
              64);
  }
}

TEST_F(Solve, VerifiesCellByCellWhereTheMatrixIsTooLarge) {
  EXPECT_EQ(
      solve_and_verify("cube", "--problem elasticity --refine 3 --adapt 1 --tolerance 0.1").at("reference"),
      "cell matrices");
}

TEST_F(Solve, AMeshWithoutFreeDofsHasTheSolutionZero) {
  for (const std::string name : {"chebyshev", "multigrid"})
    EXPECT_EQ(run_solver("square", "--json --refine 0 --degree 1 --verify --preconditioner " + name)
                  .parse_json()
                  .at("l2_norm"),
              0);
}

TEST_F(Solve, AResidualAboveTheToleranceIsReported) {
  const json converged = run_solver("square", "--json").parse_json();
  EXPECT_EQ(converged.at("converged"), true);
  EXPECT_LE(converged.at("residual"), 1e-8);

  // Rounding errors limit the relative residual to about 1e-13.
  const json stagnated = run_solver("square", "--json --tolerance 1e-14").parse_json();
  EXPECT_GT(stagnated.at("residual"), 1e-14);
  EXPECT_EQ(stagnated.at("converged"), false);
  EXPECT_EQ(stagnated.at("cycles")[0].at("converged"), false);
  EXPECT_THAT(run_solver("square", "--tolerance 1e-14").standard_output,
              HasSubstr("did not reach the tolerance 1e-14"));
}

TEST_F(Solve, WritesOneFileWithEveryCellEvenIfRanksHaveNone) {
  for (const auto &[rank_count, refine, cells] : {std::tuple(1, 2, 16), {2, 2, 16}, {3, 0, 1}}) {
    std::filesystem::remove(directory / "u.vtu");
    solve_and_verify("square", "--problem elasticity --output u.vtu --refine " + std::to_string(refine),
                     rank_count);
    const std::string file = read_file(directory / "u.vtu"), key = "NumberOfCells=\"";
    int cell_count = 0;
    for (auto position = file.find(key); position != std::string::npos;
         position = file.find(key, position + 1))
      cell_count += std::stoi(file.substr(position + key.size(), 10));
    EXPECT_EQ(cell_count, cells);
    EXPECT_THAT(file,
                testing::AllOf(HasSubstr("Name=\"u\" NumberOfComponents=\"3\""), HasSubstr("</VTKFile>")));
  }
}

TEST_F(Solve, BadInputGivesOneLineWithTheCause) {
  std::ofstream(directory / "tangled.inp")
      << "4 1 0 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 1 1 0\n1 0 quad 1 2 3 4\n";
  std::filesystem::create_symlink("/dev/full", directory / "full.vtu");
  const std::array<std::string, 3> cases[] = {{"absent.msh", "--json", "absent.msh: cannot open"},
                                              {"tangled.inp", "", "is tangled"},
                                              {"kershaw:0", "", "0 < epsilon <= 1"},
                                              {"kershaw:0,3", "", "kershaw:0.3"},
                                              {"cube", "--degree 0", "--degree"},
                                              {"square", "--degree 12 --refine 0", "degree 12"},
                                              {"cube", "--refine -1", "--refine"},
                                              {"cube", "--refine 20", "Refine less"},
                                              {"cube", "--problem stokes", "stokes"},
                                              {"cube", "--preconditioner ilu", "ilu"},
                                              {"cube", "--tolerance nan", "--tolerance"},
                                              {"cube", "--frobnicate", "--frobnicate"},
                                              {"cube", "--output u.txt", ".vtu"},
                                              {"cube", "--output absent/u.vtu", "cannot write absent/u.vtu"},
                                              {"square", "--output full.vtu", "writing full.vtu failed"},
                                              {"square", "--max-iterations 2", "did not converge"},
                                              {"square", "--tolerance 1e-20", "rounding"}};
  for (const auto &[mesh, options, expected_message] : cases)
    expect_failure(run_solver(mesh, options), expected_message);
}

TEST_F(Solve, SeveralRanksReportAFailureOnce) {
  expect_failure(run_solver("absent.msh", "", 3), "cannot open");
  expect_failure(run_solver("cube", "--degree 0", 2), "--degree");
  expect_failure(run_solver("square", "--max-iterations 2", 2), "did not converge");
  std::filesystem::create_symlink("/dev/full", directory / "full.vtu");
  expect_failure(run_solver("square", "--output full.vtu", 2), "writing full.vtu failed");
}

TEST_P(SolveOutsideMeshes, MatchTheReferenceSolutions) {
  const json references = json::parse(read_file(get_test_data_path("solutions.json")));
  int solve_count = 0;
  for (const json &reference : references) {
    SCOPED_TRACE(reference.dump());
    const int degree = reference.at("degree");
    ASSERT_LE(degree, max_reference_degree);
    if (degree != GetParam())
      continue;
    const ProcessResult process = run_solver(
        mesh_directory / reference.at("mesh"),
        "--verify --json --tolerance 1e-10 --problem " + reference.at("problem").get<std::string>() +
            " --degree " + std::to_string(degree) + " --refine " + reference.at("refine").dump());
    if (process.standard_error.find("is not compiled in") != std::string::npos)
      GTEST_SKIP() << process.standard_error;
    const json result = parse_verified_report(process);
    EXPECT_EQ(result.at("cells"), reference.at("cells"));
    EXPECT_EQ(result.at("dofs"), reference.at("dofs"));
    expect_norm(result, reference.at("l2_norm"), 1e-8);
    ++solve_count;
  }
  EXPECT_GT(solve_count, 0);
}

INSTANTIATE_TEST_SUITE_P(, SolveOutsideMeshes, testing::Range(1, max_reference_degree + 1),
                         [](const auto &instance) { return "Degree" + std::to_string(instance.param); });

TEST_F(SolveOutsideMeshes, VerifyOnSeveralRanks) {
  for (const std::string name :
       {"example.msh", "nsbench2.inp", "3d_test_cube_pave_1.inp", "tria.inp", "matrix_fiber_rand.vtk"})
    solve_and_verify(mesh_directory / name, "--adapt 1", 3);
  for (const std::string name : {"sphere_r6.msh", "bone.vtk"})
    solve_and_verify(mesh_directory / name, "--degree 3 --tolerance 0.1", 2);
}

TEST_F(SolveOutsideMeshes, OfSimplicesAreRejectedByName) {
  expect_failure(run_solver(mesh_directory / "wheelset.vtk", ""), "tetrahedra");
  expect_failure(run_solver(mesh_directory / "mixedtriquad.msh", ""), "triangles");
}

} // namespace
