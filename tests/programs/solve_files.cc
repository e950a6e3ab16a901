// quadrille-solve with mesh files at any scale and position, and with output that fails.
#include "solve_fixture.h"

#include <array>
#include <iomanip>
#include <set>

namespace {
using nlohmann::json;
using testing::HasSubstr;
using Coordinates = std::array<double, 3>;

class SolveFiles : public Solve {
protected:
  /// Writes box.inp, a UCD file with n^dim cells. `get_vertex` maps the grid indices of a vertex to its
  /// coordinates.
  void write_box(int dim, int n, const std::function<Coordinates(const Coordinates &)> &get_vertex) const {
    const int row_stride = n + 1, layer_stride = row_stride * row_stride;
    const int vertex_count = layer_stride * (dim == 3 ? row_stride : 1),
              cell_count = n * n * (dim == 3 ? n : 1);
    std::ofstream file(directory / "box.inp");
    file << std::setprecision(17) << vertex_count << ' ' << cell_count << " 0 0 0\n";
    for (int v = 0; v < vertex_count; ++v) {
      const int i = v % row_stride, j = v / row_stride % row_stride, k = v / layer_stride;
      const Coordinates x = get_vertex({1. * i, 1. * j, 1. * k});
      file << v + 1 << ' ' << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
    }
    for (int cell = 0; cell < cell_count; ++cell) {
      const int first_vertex = 1 + cell % n + cell / n % n * row_stride + cell / (n * n) * layer_stride;
      file << cell + 1 << (dim == 3 ? " 0 hex" : " 0 quad");
      for (int layer = 0; layer < dim - 1; ++layer)
        for (const int offset : {0, 1, row_stride + 1, row_stride})
          file << ' ' << first_vertex + offset + layer * layer_stride;
      file << '\n';
    }
  }

  /// Returns the coordinates in one direction of the Float64 points of u.vtu.
  std::set<double> read_coordinates(int direction) const {
    const std::string file = read_file(directory / "u.vtu"), key = "type=\"Float64\"";
    std::set<double> coordinates;
    for (auto position = file.find(key); position != std::string::npos;
         position = file.find(key, position + 1)) {
      std::istringstream stream(file.substr(file.find('>', position) + 1));
      for (Coordinates x; stream >> x[0] >> x[1] >> x[2];)
        coordinates.insert(x[direction]);
    }
    return coordinates;
  }
};

TEST_F(SolveFiles, AdaptRefinesTheSameCellsAtAnyScale) {
  for (const int dim : {2, 3}) {
    json expected;
    for (const auto &[scale, rank_count] : {std::pair(1., 1), {1e-8, 1}, {1e8, 1}, {1e-8, 2}}) {
      // The symmetry of the box gives equal estimates.
      write_box(dim, 5,
                [h = scale / 5](const Coordinates &i) { return Coordinates{h * i[0], h * i[1], h * i[2]}; });
      const json cycles = run_solver("box.inp", "--json --problem laplace --degree 2 --adapt 2", rank_count)
                              .parse_json()
                              .at("cycles");
      if (expected.is_null())
        expected = cycles;
      for (int cycle = 1; cycle <= 2; ++cycle) {
        SCOPED_TRACE(testing::Message() << dim << "D, scale " << scale << ", cycle " << cycle);
        // At least 30% of the cells get 2^dim children.
        EXPECT_GE(cycles[cycle].at("cells"), cycles[cycle - 1].at("cells").get<int>() * (dim == 2 ? 1.8 : 3));
        EXPECT_EQ(cycles[cycle].at("cells"), expected[cycle].at("cells"));
        EXPECT_EQ(cycles[cycle].at("dofs"), expected[cycle].at("dofs"));
        expect_norm(cycles[cycle],
                    expected[cycle].at("l2_norm").get<double>() * std::pow(scale, 2 + dim / 2.), 1e-8);
      }
    }
  }
}

TEST_F(SolveFiles, MapCoordinatesSolveAndVerifyAsAtTheOrigin) {
  for (const std::string options :
       {"--problem laplace --degree 1 --refine 2", "--problem elasticity --degree 2 --adapt 1"}) {
    // Multiples of 0.3 are rounded, so the cells are not exactly affine.
    const auto solve_at = [&](const Coordinates &origin) {
      write_box(3, 4, [&](const Coordinates &i) {
        return Coordinates{origin[0] + 0.4 * i[0] - 0.3 * i[1], origin[1] + 0.3 * i[0] + 0.4 * i[1],
                           origin[2] + 0.5 * i[2]};
      });
      return solve_and_verify("box.inp", options);
    };
    const json expected = solve_at({0, 0, 0}), actual = solve_at({5e5, 5.4e6, 400});
    EXPECT_EQ(actual.at("dofs"), expected.at("dofs"));
    EXPECT_EQ(actual.at("iterations"), expected.at("iterations"));
    expect_norm(actual, expected.at("l2_norm"), 1e-8);
  }
}

TEST_F(SolveFiles, TheOutputKeepsMapCoordinatesDistinct) {
  write_box(3, 2, [](const Coordinates &i) {
    return Coordinates{5e5 + i[0] / 2, 5.4e6 + i[1] / 2, 400 + i[2] / 2};
  });
  for (const int rank_count : {1, 2}) {
    solve_and_verify("box.inp", "--degree 2 --output u.vtu", rank_count);
    for (const auto &[direction, x] : {std::pair(0, 5e5), {1, 5.4e6}, {2, 400}})
      EXPECT_THAT(read_coordinates(direction), testing::ElementsAre(x, x + 0.25, x + 0.5, x + 0.75, x + 1));
  }
}

TEST_F(SolveFiles, AFailedOutputKeepsTheOldFile) {
  std::ofstream(directory / "u.vtu") << "old";
  // Each rank limits its own file size to 8 MiB, which MPI's shared-memory files need and the VTU file
  // exceeds.
  write_box(3, 1, [](const Coordinates &i) { return Coordinates{5e5 + i[0], 5.4e6 + i[1], 400 + i[2]}; });
  for (const int rank_count : {1, 2}) {
    expect_failure(run_program({"prlimit", "--fsize=8388608", PROGRAM, "--mesh", "box.inp", "--refine", "4",
                                "--tolerance", "0.5", "--output", "u.vtu"},
                               rank_count),
                   "writing u.vtu failed: File too large");
    EXPECT_EQ(read_file(directory / "u.vtu"), "old");
  }
}

TEST_F(SolveFiles, AFullStandardOutputIsAFailure) {
  for (const std::string option : {"--json", "--help"})
    expect_failure(
        run_program({"sh", "-c", "exec \"$@\" >/dev/full", "sh", PROGRAM, "--mesh", "square", option}, 2),
        "standard output: No space left");
}

TEST_F(SolveFiles, CoincidentFacesAreRejectedMergedOrKept) {
  // Two unit squares, with separate nodes on their common edge.
  std::ofstream(directory / "crack.inp")
      << "8 2 0 0 0\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n"
         "5 1 0 0\n6 2 0 0\n7 2 1 0\n8 1 1 0\n1 0 quad 1 2 3 4\n2 0 quad 5 6 7 8\n";
  const std::string options = "--problem laplace --refine 4 --json";
  expect_failure(run_solver("crack.inp", options), "oincident");
  // The norms are from the Fourier series on the unit square and on the 2 x 1 rectangle.
  expect_norm(run_solver("crack.inp", options + " --coincident-faces keep").parse_json(),
              std::sqrt(2) * 0.04126148961, 1e-6);
  expect_norm(run_solver("crack.inp", options + " --coincident-faces merge").parse_json(), 0.09385212276,
              1e-6);
}

TEST_F(SolveFiles, TheReportListsNamedGroups) {
  std::ofstream(directory / "named.msh")
      << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
         "$PhysicalNames\n2\n1 7 \"left edge\"\n2 4 \"steel\"\n$EndPhysicalNames\n"
         "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes\n"
         "$Elements\n2\n1 1 2 7 1 4 1\n2 3 2 4 1 1 2 3 4\n$EndElements\n";
  EXPECT_EQ(run_solver("named.msh", "--json").parse_json().at("groups"),
            json::parse(R"({"materials": {"steel": [4]}, "boundaries": {"left edge": [7]}})"));
  EXPECT_THAT(run_solver("named.msh", "").standard_output, HasSubstr("boundary ids: \"left edge\" = 7\n"));
}

} // namespace
