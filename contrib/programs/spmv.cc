// quadrille-spmv: checks and times every format that fits a Matrix Market file.
#include "program.h"

#include <quadrille/base/runtime.h>
#include <quadrille/sparse/matrix.h>
#include <quadrille/sparse/matrix_market.h>

#include <algorithm>
#include <complex>
#include <iomanip>
#include <numeric>
#include <optional>

namespace {
using namespace quadrille;
using Json = nlohmann::ordered_json;
using ComplexValues = std::vector<std::complex<double>>;

struct Candidate {
  Format format;
  int block_size;
};

std::vector<Candidate> list_candidates(GlobalIndex m, GlobalIndex n, const std::vector<int> &block_sizes) {
  std::vector<Candidate> candidates{{Format::csr, 1}};
  if (m != n)
    return candidates;
  candidates.insert(candidates.end(), {{Format::msr, 1}, {Format::edge, 1}, {Format::symmetric_edge, 1}});
  for (const int block_size : block_sizes)
    if (m % block_size == 0)
      candidates.insert(candidates.end(),
                        {{Format::block_msr, block_size}, {Format::block_diagonal_msr, block_size}});
  return candidates;
}

template <typename T>
double compute_norm(const std::vector<T> &y) {
  return std::accumulate(y.begin(), y.end(), 0.0,
                         [](double sum, auto entry) { return std::hypot(sum, std::abs(entry)); });
}

// Returns A x, computed on the host from the triplets, and the norm of |A| x, which bounds rounding errors.
template <typename T>
std::pair<ComplexValues, double> compute_reference_product(const Triplets<T> &triplets) {
  ComplexValues y(triplets.m);
  std::vector<double> bound(triplets.m);
  for (std::size_t k = 0; k < triplets.size(); ++k) {
    const T term = triplets.values[k] * static_cast<double>(triplets.coordinates.columns[k] + 1);
    y[triplets.coordinates.rows[k]] += term;
    bound[triplets.coordinates.rows[k]] += std::abs(term);
  }
  return {y, compute_norm(bound)};
}

template <typename T>
void benchmark_formats(const Program &program, const std::string &path, const std::vector<int> &block_sizes) {
  program.show_progress("reading " + path);
  const Triplets<T> triplets = matrix_market::read<T>(path);
  const MatrixShape shape = MatrixShape::even(triplets.m, triplets.n);
  // Constructed first, so that a size beyond the index limit is rejected before any vector is allocated.
  std::optional<SparseMatrix<T>> matrix(std::in_place, Format::csr, shape, triplets);
  const std::int64_t entry_count = matrix->pattern()->view().n_entries;
  const auto [expected, bound] = compute_reference_product(triplets);
  require(std::isfinite(bound), path, ": the product is not finite. Look for nan or inf among the values.");
  std::vector<T> x_values(triplets.n);
  std::ranges::generate(x_values, [k = 0.0]() mutable { return ++k; });
  Vector<T> x(shape.columns), y(shape.rows);
  x.from_host(x_values);

  std::ostringstream text;
  text << path << ": " << triplets.m << " x " << triplets.n << ", " << entry_count << " entries, on "
       << runtime::get_device_name() << "\n|A (1, 2, 3, ...)| = " << std::setprecision(13)
       << compute_norm(expected) << "\n\n"
       << std::setprecision(3) << std::left << std::setw(24) << "format" << std::setw(16) << "variant"
       << std::setw(12) << "seconds"
       << "difference\n";
  Json formats = Json::array();
  for (const auto &[format, block_size] : list_candidates(triplets.m, triplets.n, block_sizes)) {
    const std::string label = name(format) + (block_size > 1 ? "/" + std::to_string(block_size) : "");
    program.show_progress("timing " + label);
    text << std::setw(24) << label;
    try {
      if (format != Format::csr)
        matrix.emplace(format, shape, triplets, block_size);
    } catch (const Error &error) {
      text << "does not fit (" << error.what() << ")\n";
      continue;
    }
    const Timing best = matrix->tune()[0];
    matrix->vmult(y, x);
    const std::vector<T> result = y.to_host();
    ComplexValues error(result.begin(), result.end());
    std::transform(error.begin(), error.end(), expected.begin(), error.begin(), std::minus<>());
    require(compute_norm(error) <= 1e-12 * bound, label, " gives a wrong product: the error norm is ",
            compute_norm(error), ".");
    const double difference =
        compute_norm(error) == 0
            ? 0
            : compute_norm(error) / (compute_norm(expected) > 0 ? compute_norm(expected) : bound);
    text << std::setw(16) << best.variant.name() << std::setw(12) << best.seconds << difference << '\n';
    formats.push_back({{"name", label},
                       {"variant", best.variant.name()},
                       {"seconds", best.seconds},
                       {"difference", difference}});
  }
  program.print_report({{"rows", triplets.m},
                        {"columns", triplets.n},
                        {"entries", entry_count},
                        {"norm", compute_norm(expected)},
                        {"backend", runtime::get_backend_name()},
                        {"formats", formats}},
                       text.str());
}

} // namespace

int main(int argc, char **argv) {
  Program program("quadrille-spmv",
                  "Checks and times the product of a Matrix Market file in every format that fits.");
  std::string path;
  std::vector<int> block_sizes{2, 3};
  program.add_option("file", path, "The matrix")->required();
  program.add_option("--block-size", block_sizes, "Block sizes to try, where they divide the number of rows")
      ->check(CLI::Range(2, 1024))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
  return program.run(argc, argv, [&] {
    if (matrix_market::read_banner(path).field == matrix_market::Field::complex)
      benchmark_formats<std::complex<double>>(program, path, block_sizes);
    else
      benchmark_formats<double>(program, path, block_sizes);
  });
}
