// quadrille-bench: times vmult and compares it with the installed peers.
#include "device_scheduler.h"
#include "measurement.h"
#include "program.h"
#include "report.h"
#include "roofline.h"

#include <quadrille/base/write_file.h>

#include <atomic>

using namespace quadrille;
using namespace quadrille::bench;

namespace {

using VariantFactory = std::vector<Variant> (*)(const Task &, const Settings &);
const std::map<std::string, VariantFactory> installed_peers = {
    {"by_hand", list_user_physics_variants},
#ifdef QUADRILLE_CEED_HEADERS
    {"libceed", list_ceed_variants},
#endif
#ifdef QUADRILLE_DEALII_PEER
    {"dealii", list_dealii_variants},
#endif
};

/// A task, with the indices of the table and the row for its result.
struct Job {
  Task task;
  std::size_t table, row;
  std::shared_future<std::shared_ptr<const Problem>> problem = {};
  /// True if a dedicated thread creates the problem; otherwise the first job that needs it does.
  bool has_dedicated_thread = false;
};

class BenchmarkRunner {
public:
  BenchmarkRunner(const Program &program, const Settings &settings)
      : program_(program), settings_(settings), world_(MPI_COMM_WORLD) {
    require(world_.size() == 1 || !settings.parallel_setup,
            "--parallel-setup needs one rank. Omit it under mpirun.");
    if (!on_gpu)
      limit_dealii_to_one_thread();
    report_ = {{"device", runtime::get_device_name()},
               {"backend", runtime::get_backend_name()},
               {"ranks", world_.size()}};
    peak_rates_ = {measure_rate(make_memory_workload()), measure_rate(make_arithmetic_workload())};
    report_.update({{"gigabytes_per_second", 1e-9 * peak_rates_.bytes_per_second},
                    {"gigaflops", 1e-9 * peak_rates_.flops_per_second},
                    {"peers", settings.peers}});
    create_jobs();
  }

  Json run_all_jobs() {
    DeviceScheduler scheduler(settings_.gigabytes > 0 ? 1e9 * settings_.gigabytes
                                                      : 0.75 * get_device_memory_size());
    std::vector<std::future<void>> workers(settings_.parallel_setup ? std::thread::hardware_concurrency() - 1
                                                                    : 0);
    for (auto &worker : workers)
      worker = std::async(std::launch::async, [&] { run_worker(scheduler); });
    run_worker(scheduler);
    for (auto &worker : workers)
      worker.get();
    return report_;
  }

private:
  double measure_rate(const Workload &workload) const {
    return world_.size() * workload.amount / measure_interleaved({workload.call}, settings_)[0];
  }

  void create_jobs() {
    for (const double n_dofs : settings_.dof_counts)
      for (const std::string &name : settings_.cases) {
        Json table = {{"case", name}, {"title", cases.at(name).title}, {"unknowns", n_dofs}};
        for (const int degree : settings_.degrees) {
          jobs_.push_back({{cases.at(name), degree, n_dofs}, report_["tables"].size(), table["rows"].size()});
          table["rows"].push_back({{"degree", degree}});
        }
        report_["tables"].push_back(table);
      }
    // Jobs with few cells run first, while the large meshes are created. Small problem sizes run last,
    // because host load affects their timings most.
    std::ranges::stable_sort(jobs_, [](const Job &a, const Job &b) {
      return std::pair(-a.task.n_dofs, a.task.n_cells()) < std::pair(-b.task.n_dofs, b.task.n_cells());
    });

    std::map<std::tuple<MeshKind, PhysicsKind, bool, int, int, int, double>, const Job *>
        first_job_by_problem;
    unsigned idle_core_count =
        settings_.parallel_setup && on_gpu ? std::thread::hardware_concurrency() * 3 / 4 : 0;
    for (auto job = jobs_.rbegin(); job != jobs_.rend(); ++job) {
      const auto &[config, degree, n_dofs] = job->task;
      const Job *&first_job =
          first_job_by_problem[{config.mesh, config.has_faces() ? config.physics_kind : PhysicsKind::standard,
                                config.renumbered, config.dim, config.n_components, degree, n_dofs}];
      if (first_job == nullptr) {
        first_job = &*job;
        job->has_dedicated_thread = job->task.n_cells() > 5e5 && n_dofs > 2e6 && idle_core_count > 0;
        idle_core_count -= job->has_dedicated_thread ? 1 : 0;
        job->problem = std::async(job->has_dedicated_thread ? std::launch::async : std::launch::deferred,
                                  Problem::create, job->task, settings_.file);
      }
      job->problem = first_job->problem;
      job->has_dedicated_thread = first_job->has_dedicated_thread;
    }
  }

  void run_worker(DeviceScheduler &scheduler) {
    try {
      for (std::size_t k = 0; (k = next_job_index_++) < jobs_.size();)
        run_job(std::move(jobs_[k]), scheduler);
    } catch (...) {
      next_job_index_ = jobs_.size();
      throw;
    }
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): destroying `job` releases its problem
  void run_job(Job job, DeviceScheduler &scheduler) {
    Variants variants;
    for (const std::string &peer : settings_.peers)
      variants[peer] = installed_peers.at(peer)(job.task, settings_);
    if (job.has_dedicated_thread)
      job.problem.wait();
    DeviceScheduler::Reservation reservation(scheduler,
                                             Measurement::estimate_bytes(settings_, job.task, variants));
    const Measurement measurement(settings_, job.task, variants, job.problem.get());
    reservation.wait_for_exclusive_access();
    Json &table = report_["tables"][job.table];
    program_.show_progress(table["case"].get<std::string>() + ", degree " + std::to_string(job.task.degree));
    table["rows"][job.row] = measurement.run(peak_rates_);
    add_means(table, settings_.peers);
    if (!settings_.output.empty())
      write_file(settings_.output, world_.rank() == 0 ? format_json(report_) : "", world_);
  }

  const Program &program_;
  const Settings &settings_;
  Communicator world_;
  PeakRates peak_rates_{};
  Json report_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> next_job_index_ = 0;
};

int run_program(int argc, char **argv) {
  Program program("quadrille-bench",
                  "Times matrix-free operators and compares them with the installed peers.");
  Settings settings;
  for (const auto &peer : installed_peers)
    settings.peers.push_back(peer.first);
  program.option_defaults()->always_capture_default()->delimiter(',');
  program.add_option("--cases", settings.cases, "Benchmark cases")->check(CLI::IsMember(cases));
  program.add_option("--degrees", settings.degrees, "Polynomial degrees")->check(CLI::Range(1, max_degree));
  program.add_option("--unknowns", settings.dof_counts, "Approximate number of DoFs of each table")
      ->check(CLI::Range(1., 2e9));
  program.add_option("--mesh", settings.file, "A hexahedral mesh file, for the file cases")->delimiter('\0');
  program.add_option("--peers", settings.peers, "Peers to time")->check(CLI::IsMember(installed_peers));
  program.add_flag("--no-peer", settings.no_peer, "Time no peer");
#ifdef QUADRILLE_CEED_HEADERS
  settings.ceed_headers = QUADRILLE_CEED_HEADERS;
  program.add_option("--ceed", settings.ceed_backends,
                     "libCEED's back ends to time, instead of the default ones");
  program.add_flag("--ceed-one-numbering", settings.ceed_one_numbering,
                   "Time libCEED with the lexicographic numbering only, which halves its set-up time");
  program.add_option("--ceed-headers", settings.ceed_headers, "libCEED's include directory")->delimiter('\0');
#endif
  program.add_option("--milliseconds", settings.milliseconds, "Duration of a timed batch")
      ->check(CLI::Range(0., 1e4));
  program.add_flag("--cpu-clock", settings.cpu_clock,
                   "Measure the thread's CPU time, for a machine with other load");
  program.add_flag("--float", settings.with_float, "Also time float");
  program.add_flag("--extras", settings.extras, "Also time float, the reproducible option and the diagonal");
  program.add_flag("--parallel-setup", settings.parallel_setup, "Set up in threads, untimed");
  program
      .add_option("--gigabytes", settings.gigabytes,
                  "Device memory limit of --parallel-setup; 0 means three quarters of the total")
      ->check(CLI::NonNegativeNumber);
  program.add_option("--output", settings.output, "A JSON file that is rewritten after each measurement")
      ->delimiter('\0');
  return program.run(argc, argv, [&] {
    require(!settings.cpu_clock || runtime::get_backend_name() == "serial",
            "--cpu-clock measures one thread only. Omit it with the back end ", runtime::get_backend_name(),
            ".");
    if (settings.no_peer)
      settings.peers.clear();
    const Json report = BenchmarkRunner(program, settings).run_all_jobs();
    program.print_report(report, make_text_report(report));
    require(report.dump().find("_is_off_by") == std::string::npos,
            "some results differ; see the rows named is_off_by.");
  });
}

} // namespace

int main(int argc, char **argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  const int status = run_program(argc, argv);
  MPI_Finalize();
  return status;
}
