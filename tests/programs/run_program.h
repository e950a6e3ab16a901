// Runs a program as a user would, and captures its output.
#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

inline std::string read_file(const std::filesystem::path &file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

struct ProcessResult {
  int exit_code;
  std::string standard_output, standard_error;

  /// Parses the report of a run with --json, and expects exit code 0.
  nlohmann::json parse_json() const {
    EXPECT_EQ(exit_code, 0) << standard_error;
    return nlohmann::json::parse(standard_output);
  }
};

/// Provides a temporary working directory for the programs that a test runs.
class ProgramTest : public testing::Test {
protected:
  void SetUp() override { std::filesystem::create_directory(directory); }
  void TearDown() override { std::filesystem::remove_all(directory); }

  ProcessResult run_program(const std::vector<std::string> &arguments, int rank_count = 1) const {
    std::string command = "cd " + quote_argument(directory) + " &&";
    if (rank_count > 1)
      command += " " + quote_argument(MPIEXEC) + " -n " + std::to_string(rank_count);
    for (const std::string &argument : arguments)
      command += " " + quote_argument(argument);
    const int status = std::system((command + " >stdout 2>stderr").c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(directory / "stdout"),
            remove_launcher_messages(read_file(directory / "stderr"))};
  }

  static void expect_failure(const ProcessResult &process, const std::string &expected_message) {
    EXPECT_THAT(process.exit_code, testing::AllOf(testing::Ge(1), testing::Le(125))) << expected_message;
    EXPECT_EQ(process.standard_output, "");
    EXPECT_THAT(process.standard_error, testing::HasSubstr(expected_message));
    EXPECT_EQ(process.standard_error.find('\n'), process.standard_error.size() - 1) << process.standard_error;
  }

  const std::filesystem::path directory =
      std::filesystem::path(testing::TempDir()) / ("quadrille-program-" + std::to_string(getpid()));

private:
  /// Removes Open MPI's own failure report, which is between lines of dashes. Version 5 cannot disable it.
  static std::string remove_launcher_messages(const std::string &text) {
    return std::regex_replace(text, std::regex("-{40,}\n[^]*?-{40,}\n"), "");
  }

  static std::string quote_argument(const std::string &argument) {
    std::string result = "'";
    for (const char c : argument)
      result += c == '\'' ? "'\\''" : std::string(1, c);
    return result + "'";
  }
};
