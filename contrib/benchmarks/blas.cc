// quadrille-bench-blas: times the vector operations against the vendor's BLAS.
#include "blas_peer.h"
#include "program.h"
#include "timing.h"

#include <quadrille/base/runtime.h>
#include <quadrille/blas/matrix.h>
#include <quadrille/blas/vector.h>

#include <iomanip>
#include <random>

namespace {
using namespace quadrille;
using Call = std::function<void()>;

struct Case {
  std::string name;
  /// Values read or written in device memory, per vector entry.
  double values_per_entry;
  Call quadrille_call, peer_call = nullptr;
  bool has_device_scalars = false;
};

/// Returns the minimum time per call over several batches, for Quadrille and the peer. Their batches are
/// interleaved, so that a drift in machine speed affects both equally.
std::array<double, 2> measure_interleaved(const Case &benchmark_case, double batch_seconds) {
  constexpr int batch_count = 7;
  const std::array calls{benchmark_case.quadrille_call, benchmark_case.peer_call};
  const int library_count = benchmark_case.peer_call ? 2 : 1;
  std::array<int, 2> call_counts{};
  for (int r = 0; r < library_count; ++r) {
    calls[r]();
    call_counts[r] = 2;
    while (bench::measure_mean_seconds(calls[r], call_counts[r]) * call_counts[r] < batch_seconds)
      call_counts[r] *= 2;
  }
  std::array<double, 2> best{HUGE_VAL, HUGE_VAL};
  for (int batch = 0; batch < batch_count; ++batch)
    for (int r = 0; r < library_count; ++r)
      best[r] = std::min(best[r], bench::measure_mean_seconds(calls[r], call_counts[r]));
  return best;
}

template <typename T>
Vector<T> make_random_vector(std::size_t n, unsigned int seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<blas::Real<T>> uniform(-1, 1);
  std::vector<blas::Real<T>> parts(std::min<std::size_t>(n, 100003) * blas::n_parts<T>);
  std::ranges::generate(parts, [&] { return uniform(generator); });
  Vector<T> x(n);
  std::size_t filled_count = parts.size() / blas::n_parts<T>;
  upload(x.data(), reinterpret_cast<const T *>(parts.data()), filled_count);
  for (; filled_count < n; filled_count *= 2)
    copy_on_device(x.data() + filled_count, x.data(), std::min(filled_count, n - filled_count));
  return x;
}

/// The operands for one type and size, and the calls on them.
template <typename T>
struct Operations {
  using R = blas::Real<T>;
  int n;
  Vector<T> x = make_random_vector<T>(n, 1), y = make_random_vector<T>(n, 2), z = Vector<T>(n);
  Vector<blas::OtherPrecision<T>> other_precision = Vector<blas::OtherPrecision<T>>(n);
  DeviceArray<T> sums = DeviceArray<T>("sums", 3);
  DeviceArray<R> norm = DeviceArray<R>("norm", 1);
  DeviceArray<GlobalIndex> index = DeviceArray<GlobalIndex>("index", 1);
  DeviceArray<int> peer_index = DeviceArray<int>("index", 1);
  DeviceArray<T> pinned;
  blas::Handle<T> handle;
  Peer<T> peer;
  // These scalars keep the entries bounded, and avoid the values for which a library has a fast path. cuBLAS
  // reads them, on the host too, with the alignment of its own complex types.
  alignas(16) T a = R(1e-6);
  alignas(16) T b = select_by_type<T>(-1.0F, -1.0, std::complex(0.6F, 0.8F), std::complex(0.6, 0.8));
  alignas(16) T host_sums[3] = {};
  R host_norm = 0;
  int host_index = 0;

  explicit Operations(int n) : n(n) {}

  void require_agreement() {
    const auto require_close = [](const char *name, T actual, T expected, R scale) {
      require(std::abs(actual - expected) <= 100 * std::sqrt(std::numeric_limits<R>::epsilon()) * scale, name,
              " gives ", actual, ", but ", Peer<T>::name, " gives ", expected, ".");
    };
    peer.nrm2(n, x.data(), &host_norm);
    require_close("nrm2", handle.nrm2(x), host_norm, host_norm);
    peer.dot(n, x.data(), y.data(), host_sums);
    require_close("dot", handle.dot(x, y), host_sums[0], std::abs(host_sums[0]) + host_norm);
    peer.asum(n, x.data(), &host_norm);
    require_close("asum", handle.asum(x), host_norm, host_norm);
    peer.iamax(n, x.data(), &host_index);
    T entries[2];
    download(entries, x.data() + handle.iamax(x), 1);
    download(entries + 1, x.data() + host_index - Peer<T>::first_index, 1);
    require_close("the entry at iamax", entries[0], entries[1], 0);
  }

  void compute_peer_dots(T *results) {
    peer.dot(n, x.data(), x.data(), results);
    peer.dot(n, x.data(), y.data(), results + 1);
    peer.dot(n, y.data(), y.data(), results + 2);
  }

  std::vector<Case> make_cases() {
    std::vector<Case> cases = {
        {"memcpy", 2, [&] { copy_on_device(z.data(), x.data(), n); }},
        {"dot", 2, [&] { handle.dot(x, y); }, [&] { peer.dot(n, x.data(), y.data(), host_sums); }},
        {"asum", 1, [&] { handle.asum(x); }, [&] { peer.asum(n, x.data(), &host_norm); }},
        {"nrm2", 1, [&] { handle.nrm2(x); }, [&] { peer.nrm2(n, x.data(), &host_norm); }},
        {"iamax", 1, [&] { handle.iamax(x); }, [&] { peer.iamax(n, x.data(), &host_index); }},
        {"dots", 2, [&] { handle.dots({{x, x}, {x, y}, {y, y}}); }, [&] { compute_peer_dots(host_sums); }},
        {"axpy+dot", 3, [&] { y.add_and_dot(a, x, y); },
         [&] {
           peer.axpy(n, &a, x.data(), y.data());
           peer.dot(n, y.data(), y.data(), host_sums);
         }},
        {"copy", 2, [&] { handle.copy(x, z); }, [&] { peer.copy(n, x.data(), z.data()); }},
        {"swap", 4, [&] { handle.swap(x, y); }, [&] { peer.swap(n, x.data(), y.data()); }},
        {"scal", 2, [&] { handle.scal(b, y); }, [&] { peer.scal(n, &b, y.data()); }},
        {"axpy", 3, [&] { handle.axpy(a, x, y); }, [&] { peer.axpy(n, &a, x.data(), y.data()); }},
        {"axpby", 3, [&] { handle.axpby(a, x, b, y); }, [&] { peer.axpby(n, &a, x.data(), &b, y.data()); }},
        {"fill", 1, [&] { handle.fill(a, z); }},
        {"convert", 1 + 1.0 * sizeof(*other_precision.data()) / sizeof(T),
         [&] { handle.copy(other_precision, z); }},
        {"divide", 3, [&] { handle.divide(x, y, z); }},
        {"multiply", 3, [&] { handle.multiply(x, y, z); }}};
    if constexpr (on_gpu) {
      cases.back().peer_call = [&] { peer.multiply(n, x.data(), y.data(), z.data()); };
      add_gpu_cases(cases);
    }
    return cases;
  }

  /// A case whose name ends in /d has its scalar or its results in device memory.
  void add_gpu_cases(std::vector<Case> &cases) {
    cases.insert(
        cases.end(),
        {{"dot/d", 2, [&] { handle.dot(x, y, {sums.data(), 1}); },
          [&] { peer.dot(n, x.data(), y.data(), sums.data()); }, true},
         {"asum/d", 1, [&] { handle.asum(x, norm); }, [&] { peer.asum(n, x.data(), norm.data()); }, true},
         {"nrm2/d", 1, [&] { handle.nrm2(x, norm); }, [&] { peer.nrm2(n, x.data(), norm.data()); }, true},
         {"iamax/d", 1, [&] { handle.iamax(x, index); }, [&] { peer.iamax(n, x.data(), peer_index.data()); },
          true},
         {"dots/d", 2, [&] { handle.dots({{x, x}, {x, y}, {y, y}}, sums); },
          [&] { compute_peer_dots(sums.data()); }, true},
         {"axpy/d", 3, [&] { handle.axpy(blas::on_device(y.data()), x, z); },
          [&] { peer.axpy(n, y.data(), x.data(), z.data()); }, true}});

    // The upper half of a square matrix in pinned memory. Larger sizes are limited by the bus bandwidth
    // alone.
    if (n > 1000000 || n < 4)
      return;
    pinned = DeviceArray<T>("matrix", n, Memory::pinned);
    const int matrix_size = static_cast<int>(std::sqrt(n)), rows = matrix_size / 2;
    const blas::MatrixSpan host(pinned.data(), rows, matrix_size, matrix_size),
        device(z.data(), rows, matrix_size, matrix_size);
    cases.insert(
        cases.end(),
        {{"get_matrix", 0.5, [=] { blas::get_matrix(device, host); },
          [=, this] { peer.get_matrix(rows, matrix_size, device.data(), host.data(), matrix_size); }},
         {"set_matrix", 0.5, [=] { blas::set_matrix(host, device); },
          [=, this] { peer.set_matrix(rows, matrix_size, host.data(), device.data(), matrix_size); }}});
  }
};

class Benchmark : public Program {
public:
  Benchmark()
      : Program("quadrille-bench-blas",
                std::string("Times vector operations against ") + Peer<double>::name + ".") {
    add_option("--sizes", sizes_, "Numbers of entries")
        ->check(CLI::Range(1, 1 << 30))
        ->delimiter(',')
        ->capture_default_str();
    add_option("--types", types_, "Number types")
        ->check(CLI::IsMember(types_))
        ->delimiter(',')
        ->capture_default_str();
    add_option("--milliseconds", milliseconds_, "Minimum duration of each of the 7 timed batches")
        ->check(CLI::Range(0.001, 1000.0))
        ->capture_default_str();
  }

  void measure_all() {
    text_ << "Time per call on " << runtime::get_device_name() << "; the peer is " << Peer<double>::name
          << ".\n";
    for (const auto &type : types_)
      for (const int n : sizes_) {
        if (type == "float")
          measure_operations<float>(type, n);
        else if (type == "double")
          measure_operations<double>(type, n);
        else if (type == "complex-float")
          measure_operations<std::complex<float>>(type, n);
        else
          measure_operations<std::complex<double>>(type, n);
      }
    print_report({{"backend", runtime::get_backend_name()},
                  {"device", runtime::get_device_name()},
                  {"peer", Peer<double>::name},
                  {"results", rows_}},
                 text_.str());
  }

private:
  template <typename T>
  void measure_operations(const std::string &type, int n) {
    show_progress(type + ", " + std::to_string(n) + " entries");
    text_ << "\n"
          << type << ", " << n << " entries\noperation        time/us        GB/s     peer/us     speedup\n";
    Operations<T> operations(n);
    operations.require_agreement();
    for (const Case &benchmark_case : operations.make_cases()) {
      operations.peer.set_device_pointer_mode(benchmark_case.has_device_scalars);
      measure_case(benchmark_case, type, n, benchmark_case.values_per_entry * n * sizeof(T));
    }
  }

  void measure_case(const Case &benchmark_case, const std::string &type, int n, double bytes) {
    const auto [seconds, peer_seconds] = measure_interleaved(benchmark_case, milliseconds_ / 1000);
    rows_.push_back({{"operation", benchmark_case.name},
                     {"type", type},
                     {"entries", n},
                     {"seconds", seconds},
                     {"bytes_per_second", bytes / seconds}});
    text_ << std::left << std::setw(12) << benchmark_case.name << std::right << std::fixed
          << std::setprecision(3) << std::setw(12) << seconds * 1e6 << std::setprecision(1) << std::setw(12)
          << bytes / seconds / 1e9;
    if (benchmark_case.peer_call) {
      rows_.back()["peer_seconds"] = peer_seconds;
      text_ << std::setprecision(3) << std::setw(12) << peer_seconds * 1e6 << std::setprecision(2)
            << std::setw(12) << peer_seconds / seconds;
    }
    text_ << "\n";
  }

  std::vector<int> sizes_ = on_gpu ? std::vector{1000, 10000, 100000, 1000000, 10000000, 1 << 24, 100000000}
                                   : std::vector{1000, 10000, 100000, 1000000, 10000000};
  std::vector<std::string> types_ = {"float", "double", "complex-float", "complex-double"};
  double milliseconds_ = 1;
  nlohmann::ordered_json rows_ = nlohmann::ordered_json::array();
  std::ostringstream text_;
};

} // namespace

int main(int argc, char **argv) {
  Benchmark benchmark;
  return benchmark.run(argc, argv, [&] { benchmark.measure_all(); });
}
