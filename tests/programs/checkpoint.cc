// The checkpoints of tutorial 7.
#include "run_program.h"

namespace {
namespace fs = std::filesystem;

const std::vector<std::string> file_names = {"checkpoint", "checkpoint.info", "checkpoint_fixed.data",
                                             "checkpoint.step"};

class Checkpoint : public ProgramTest {
protected:
  void write_checkpoint() const { ASSERT_EQ(run_program({TUTORIAL}).exit_code, 0); }

  /// The scheme's phase error at t = 1.25 is 1.34e-5; see the tutorial's README.
  void expect_restart(int rank_count = 1) const {
    const ProcessResult process = run_program({TUTORIAL, "restart"}, rank_count);
    EXPECT_EQ(process.exit_code, 0) << process.standard_error;
    EXPECT_THAT(process.standard_output, testing::StartsWith("t = 1.25, largest error at a node 1.34"));
  }

  void expect_rejection(const std::string &name, const std::string &contents,
                        const std::string &expected_message, int rank_count = 1) const {
    const std::string original = read_file(directory / name);
    std::ofstream(directory / name, std::ios::binary) << contents;
    expect_failure(run_program({TUTORIAL, "restart"}, rank_count), expected_message);
    std::ofstream(directory / name, std::ios::binary) << original;
  }

  void expect_rejection_of_truncated_files() const {
    for (const std::string &name : file_names) {
      const std::string contents = read_file(directory / name);
      expect_rejection(name, contents.substr(0, contents.size() - 2), name + " ");
    }
  }
};

TEST_F(Checkpoint, TruncatedOrMismatchedFilesAreRejected) {
  write_checkpoint();
  expect_rejection_of_truncated_files();
  std::string data = read_file(directory / "checkpoint_fixed.data");
  data[data.size() / 2] ^= 1;
  expect_rejection("checkpoint_fixed.data", data, "checksum", 2);
  data[4] ^= 8; // The size of a cell's data.
  expect_rejection("checkpoint_fixed.data", data, "another element");
  expect_rejection("checkpoint.info", "header\n4 1 1 0 5\n", "another coarse mesh");
}

TEST_F(Checkpoint, AFailureDuringReplacementLeavesACompleteCheckpoint) {
  // The mesh files are replaced, and then the data file fails.
  fs::create_symlink("/dev/full", directory / "checkpoint_fixed.data");
  const ProcessResult process = run_program({TUTORIAL}, 2);
  EXPECT_EQ(process.exit_code, 1);
  EXPECT_THAT(process.standard_error, testing::HasSubstr("No space left"));
  expect_restart();
  fs::remove(directory / "checkpoint_fixed.data");
  write_checkpoint();
  EXPECT_FALSE(fs::exists(directory / "checkpoint.pending") || fs::exists(directory / "checkpoint.staging"));
}

#ifdef VERSION_1_DIRECTORY
TEST_F(Checkpoint, FormatVersion1LoadsUnlessItIsTruncated) {
  fs::copy(VERSION_1_DIRECTORY, directory);
  expect_restart(3);
  expect_rejection_of_truncated_files();
}
#endif

} // namespace
