// quadrille-bench-sparse: times products against cuSPARSE, reassembly against libCEED, and the Matrix Market
// reader.
#include "program.h"
#ifdef QUADRILLE_CEED_HEADERS
#include "ceed_operator.h"
#endif

#include <quadrille/base/runtime.h>
#include <quadrille/dealii/space.h>
#include <quadrille/matrix_free/assemble.h>
#include <quadrille/physics/elasticity.h>
#include <quadrille/physics/laplace.h>
#include <quadrille/sparse/matrix_market.h>

#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iomanip>
#include <random>

namespace {
using namespace quadrille;
using Json = nlohmann::ordered_json;

struct Settings {
  double entries = 5e7;
  std::vector<std::string> problems{"laplace", "elasticity"};
  std::vector<int> degrees{1, 2, 3};
  std::vector<std::string> ceed_resources{on_gpu ? "/gpu/cuda/gen" : "/cpu/self"};
  std::string ceed_headers;
};

// Creates the smallest refined cube of 2 to 7 coarse cells per direction whose matrix has at least `entries`
// entries. No cell is affine.
void make_mesh(dealii::Triangulation<3> &mesh, int degree, int components, double entries) {
  int coarse = 2, refinements = 0;
  while (components * components * std::pow((coarse << refinements) * degree * (degree + 2) + 1, 3) < entries)
    if (++coarse == 8) {
      coarse = 4;
      ++refinements;
    }
  dealii::GridGenerator::subdivided_hyper_cube(mesh, coarse);
  const std::vector<dealii::Point<3>> undeformed_vertices = mesh.get_vertices();
  for (const auto &cell : mesh.active_cell_iterators())
    for (const unsigned v : cell->vertex_indices()) {
      const dealii::Point<3> &x = undeformed_vertices[cell->vertex_index(v)];
      cell->vertex(v) = x * (1 + 0.2 * x[0] * x[1] * x[2]);
    }
  mesh.refine_global(refinements);
}

// Adds the time of each variant to `row`, and keeps the best of each kind.
void time_products(SparseMatrix<double> &matrix, const Operator<double> &A, Json &row) {
  const Format format = matrix.pattern()->view().format;
  const Variant untuned = matrix.get_variant();
  const double difference = compare(matrix, A).relative_difference;
  require(difference < 1e-12, name(format), " differs from the matrix-free operator by ", difference, ".");
  for (const Timing &timing : matrix.tune(Rounding::to_float)) {
    const std::string label = name(format) + (" " + timing.variant.name());
    const auto keep_best = [&](const char *kind) {
      if (!row.contains(kind) || timing.seconds < row[kind]["seconds"])
        row[kind] = {{"name", label}, {"seconds", timing.seconds}};
    };
    row["variants"][label] = timing.seconds;
    keep_best(timing.variant.kernel == Kernel::packed_float ? "float" : "tuned");
    if (format == Format::csr && timing.variant.kernel >= Kernel::cusparse)
      keep_best("cusparse");
    if (format == Format::csr && timing.variant == untuned)
      keep_best("csr");
  }
}

#ifdef QUADRILLE_CEED_HEADERS
Json time_ceed(const dealii::DoFHandler<3> &dofs, const Operator<double> &A, const Settings &settings) {
  const auto &element = dynamic_cast<const dealii::FE_Q<3> &>(dofs.get_fe().base_element(0));
  const std::vector<unsigned> lexicographic = element.get_poly_space_numbering_inverse();
  bench::PlainMesh mesh{
      3, int(element.degree), 1, 1, int(dofs.get_triangulation().n_active_cells()), int(dofs.n_dofs())};
  std::vector<dealii::types::global_dof_index> indices(lexicographic.size());
  for (const auto &cell : dofs.active_cell_iterators()) {
    cell->get_dof_indices(indices);
    for (const unsigned node : lexicographic)
      mesh.nodes.push_back(static_cast<int>(indices[node]));
    for (int k = 0; k < 24; ++k)
      mesh.coordinates.push_back(cell->vertex(k % 8)[k / 8]);
  }
  const double trace = A.diagonal().l1_norm();
  Json seconds;
  for (const std::string &resource : settings.ceed_resources) {
    const bench::ceed::Context context(resource, settings.ceed_headers);
    const bench::ceed::Operator laplace(context, mesh, Rule::gauss, false);
    const std::size_t rows = mesh.nodes.size(), columns = lexicographic.size();
    const bench::ceed::Vector matrices(context, static_cast<CeedSize>(rows * columns));
    seconds[resource] =
        detail::measure_seconds_per_call({}, [&] { CeedOperatorLinearAssemble(laplace, matrices); });
    const std::vector<double> entries = matrices.to_host();
    double peer_trace = 0;
    for (std::size_t row = 0; row < rows; ++row)
      peer_trace += entries[row * columns + row % columns];
    require(std::abs(peer_trace - trace) < 1e-9 * trace, "libCEED's matrix has the trace ", peer_trace,
            ", not ", trace, ".");
  }
  return seconds;
}
#endif

Json measure_problem(const std::string &problem, int degree, const Settings &settings) {
  const bool is_scalar = problem == "laplace";
  const int components = is_scalar ? 1 : 3;
  dealii::Triangulation<3> mesh;
  make_mesh(mesh, degree, components, settings.entries);
  dealii::DoFHandler<3> dofs(mesh);
  dofs.distribute_dofs(dealii::FESystem<3>(dealii::FE_Q<3>(degree), components));
  dealii::AffineConstraints<double> no_constraints;
  no_constraints.close();
  const Space<3> space(dealii::MappingQ<3>(1), dofs, no_constraints);
  const Operator<double> A =
      is_scalar ? make_operator(space, Laplace{}, 1.) : make_operator(space, Elasticity{}, 1., 1.);

  Json row{{"problem", problem}, {"degree", degree}, {"rows", A.m()}};
  for (const Format format : {Format::csr, is_scalar ? Format::symmetric_edge : Format::block_msr}) {
    SparseMatrix<double> matrix(make_pattern(format, *A.get_space(), components));
    Assembler assembler(A, matrix);
    assembler.assemble(A, matrix);
    if (format == Format::csr) {
      row["entries"] = matrix.pattern()->view().n_entries;
      row["reassembly"] = detail::measure_seconds_per_call({}, [&] { assembler.assemble(A, matrix); });
    }
    time_products(matrix, A, row);
  }
#ifdef QUADRILLE_CEED_HEADERS
  if (is_scalar && degree <= 2)
    row["libceed"] = time_ceed(dofs, A, settings);
#endif
  return row;
}

// Returns the rate of the reader in MB/s, for a file in the page cache with 17-digit values.
double measure_reader_rate(GlobalIndex entries) {
  Triplets<double> matrix{entries, entries, {}, {}};
  std::mt19937_64 random(1);
  for (GlobalIndex k = 0; k < entries; ++k)
    matrix.add(k, k, std::normal_distribution<>()(random));
  std::string path = std::filesystem::temp_directory_path() / "quadrille-XXXXXX";
  const int file = mkstemp(path.data());
  require(file >= 0, "cannot create ", path, ": ", std::strerror(errno),
          ". Set TMPDIR to a writable directory.");
  close(file);
  const std::unique_ptr<const char, int (*)(const char *)> file_guard(path.c_str(), unlink);
  matrix_market::write(path, matrix);
  return 1e-6 * std::filesystem::file_size(path) /
         detail::measure_seconds_per_call({}, [&] { matrix_market::read<double>(path); });
}

// Returns the text report, and adds the geometric means to `results`.
std::string summarize_results(Json &results) {
  const char *baseline = on_gpu ? "cusparse" : "csr";
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << "On " << runtime::get_device_name()
       << "; times in ms, and gains over " << baseline << "\n";
  for (const Json &row : results["matrices"]) {
    text << '\n'
         << row["problem"].get<std::string>() << ", degree " << row["degree"] << ": " << row["rows"]
         << " rows, " << row["entries"] << " entries\n";
    const auto print_line = [&](const std::string &label, double seconds) -> std::ostream & {
      return text << "  " << std::left << std::setw(36) << label << std::right << std::setw(9)
                  << std::setprecision(3) << 1e3 * seconds << std::setprecision(2);
    };
    for (const std::string kind : {"cusparse", "csr", "tuned", "float"})
      if (row.contains(kind)) {
        const double speedup = row[baseline]["seconds"].get<double>() / row[kind]["seconds"].get<double>();
        print_line(kind + ": " + row[kind]["name"].get<std::string>(), row[kind]["seconds"])
            << std::setw(7) << speedup << '\n';
        Json &mean = results["mean_gains"][kind];
        mean = (mean.is_null() ? 1 : mean.get<double>()) * std::pow(speedup, 1. / results["matrices"].size());
      }
    print_line("reassembly", row["reassembly"]) << '\n';
    if (row.contains("libceed"))
      for (const auto &peer : row["libceed"].items())
        print_line("libCEED " + peer.key(), peer.value()) << '\n';
  }
  text << "\nGeometric mean of the gains:";
  for (const auto &mean : results["mean_gains"].items())
    text << ' ' << mean.key() << ' ' << mean.value().get<double>();
  text << "\nMatrix Market reader: " << results["reader_megabytes_per_second"].get<double>() << " MB/s\n";
  return text.str();
}

} // namespace

int main(int argc, char **argv) {
  Program program("quadrille-bench-sparse",
                  "Times sparse products, reassembly and the Matrix Market reader against their peers.");
  Settings settings;
  program.option_defaults()->always_capture_default()->delimiter(',');
  program.add_option("--entries", settings.entries, "The minimum number of entries of a matrix")
      ->check(CLI::Range(1., 1e9));
  program.add_option("--problems", settings.problems, "The operators")
      ->check(CLI::IsMember({"laplace", "elasticity"}));
  program.add_option("--degrees", settings.degrees, "The degrees")->check(CLI::Range(1, 8));
#ifdef QUADRILLE_CEED_HEADERS
  settings.ceed_headers = QUADRILLE_CEED_HEADERS;
  program.add_option("--ceed", settings.ceed_resources, "libCEED's back ends");
  program.add_option("--ceed-headers", settings.ceed_headers, "libCEED's include directory")
      ->check(CLI::ExistingDirectory);
#endif
  return program.run(argc, argv, [&] {
    Json results{{"device", runtime::get_device_name()}, {"mean_gains", Json::object()}};
    for (const std::string &problem : settings.problems)
      for (const int degree : settings.degrees) {
        program.show_progress(problem + ", degree " + std::to_string(degree));
        results["matrices"].push_back(measure_problem(problem, degree, settings));
      }
    results["reader_megabytes_per_second"] =
        measure_reader_rate(GlobalIndex(std::min(settings.entries, 2e6)));
    const std::string text = summarize_results(results);
    program.print_report(results, text);
  });
}
