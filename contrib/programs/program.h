// Common code of the command-line programs: --help, --json, progress messages and one-line error messages.
#pragma once

#include <quadrille/base/config.h>
#include <quadrille/base/error.h>

#include <CLI/CLI.hpp>
#include <mpi.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <new>
#include <string>
#include <thread>

namespace quadrille {

/// Returns one line of JSON. Bytes that are not valid UTF-8 become U+FFFD.
inline std::string format_json(const nlohmann::ordered_json &json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

/// A command-line program: add options, then call run(). If the program uses MPI, MPI must stay initialized
/// for the lifetime of this object. Only rank 0 prints.
class Program : public CLI::App {
public:
  Program(const std::string &name, const std::string &description) : CLI::App(description, name) {
    add_flag("--json", json_, "Print one JSON object in place of the report");
    set_version_flag("--version", QUADRILLE_VERSION);
    // A write beyond the file size limit then fails with an error message, and its temporary file is removed.
    std::signal(SIGXFSZ, SIG_IGN);
    int has_mpi = 0;
    MPI_Initialized(&has_mpi);
    if (has_mpi != 0) {
      MPI_Comm_dup(MPI_COMM_WORLD, &communicator_);
      MPI_Comm_rank(communicator_, &rank_);
    }
  }
  ~Program() override {
    if (communicator_ != MPI_COMM_NULL)
      MPI_Comm_free(&communicator_);
  }

  /// Parses the arguments and calls `work`. Returns the exit status: 2 for invalid arguments, 1 for other
  /// failures.
  template <typename Work>
  int run(int argc, char **argv, const Work &work) {
    try {
      if (parse_arguments(argc, argv))
        work();
      return 0;
    } catch (const CLI::ParseError &error) {
      return report_failure(error.what() + std::string(" (see --help)"), 2);
    } catch (const std::bad_alloc &) {
      return report_failure("out of memory. Choose a smaller problem.", 1);
    } catch (const std::exception &error) {
      return report_failure(error.what(), 1);
    }
  }

  /// Shows a progress message if standard error is a terminal. Each message replaces the last.
  void show_progress(const std::string &message) const {
    if (rank_ == 0 && isatty(STDERR_FILENO) != 0)
      std::cerr << "\r\033[K" << message << std::flush;
  }

  /// Prints `json` with --json, and otherwise `text`. Collective. Throws on every rank if writing fails.
  void print_report(const nlohmann::ordered_json &json, const std::string &text) const {
    show_progress("");
    print_output(json_ ? format_json(json) : text);
  }

private:
  /// Returns false after --help or --version.
  bool parse_arguments(int argc, char **argv) {
    try {
      parse(argc, argv);
      return true;
    } catch (const CLI::Success &request) {
      std::ostringstream text;
      exit(request, text);
      print_output(text.str());
      return false;
    }
  }

  void print_output(const std::string &text) const {
    int error_number = 0;
    if (rank_ == 0 && !(std::cout << text << std::flush))
      error_number = errno != 0 ? errno : EIO;
    if (communicator_ != MPI_COMM_NULL)
      MPI_Bcast(&error_number, 1, MPI_INT, 0, communicator_);
    require(error_number == 0, "cannot write the report to standard output: ", std::strerror(error_number),
            ".");
  }

  int report_failure(const std::string &message, int status) const {
    std::istringstream words(message);
    std::string line = get_name() + ":";
    for (std::string word; words >> word;)
      if (word != "quadrille:")
        line += " " + word;
    show_progress("");
    const bool is_collective = wait_for_all_ranks();
    if (rank_ == 0 || !is_collective)
      std::cerr << line + "\n";
    if (!is_collective)
      MPI_Abort(MPI_COMM_WORLD, status);
    return status;
  }

  /// Returns false after a timeout of 10 s: ranks that did not fail never call this, and would deadlock.
  bool wait_for_all_ranks() const {
    if (communicator_ == MPI_COMM_NULL)
      return true;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(communicator_, &barrier);
    int is_complete = 0;
    for (int elapsed_ms = 0; is_complete == 0 && elapsed_ms < 10000; ++elapsed_ms) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      MPI_Test(&barrier, &is_complete, MPI_STATUS_IGNORE);
    }
    return is_complete != 0;
  }

  bool json_ = false;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
};

} // namespace quadrille
