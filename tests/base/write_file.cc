#include "support.h"

#include <quadrille/base/write_file.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace {
namespace fs = std::filesystem;
using quadrille::write_file;

/// Makes writes beyond 1000 bytes fail, as on a full device.
class FileSizeLimit {
public:
  FileSizeLimit() {
    getrlimit(RLIMIT_FSIZE, &original_limit_);
    const rlimit limit{1000, original_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &original_limit_);
    std::signal(SIGXFSZ, original_handler_);
  }

private:
  rlimit original_limit_{};
  void (*original_handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

class WriteFile : public testing::Test {
protected:
  void SetUp() override {
    fs::create_directory(directory);
    std::ofstream(path) << "old";
  }
  void TearDown() override { fs::remove_all(directory); }

  static void write_text(const fs::path &file, const std::string &text) {
    write_file(file, [&](std::ostream &stream) { stream << text; });
  }
  static std::string read_text(const fs::path &file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
  }
  void expect_only_old_file() const {
    EXPECT_EQ(read_text(path), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
  }

  const fs::path directory = fs::path(testing::TempDir()) / ("quadrille-write-" + std::to_string(getpid()));
  const fs::path path = directory / "file";
  const quadrille::Communicator world{MPI_COMM_WORLD};
};

TEST_F(WriteFile, ReplacesTheFileOnlyAfterTheLastWrite) {
  const std::string text(200000, 'x');
  write_file(path, [&](std::ostream &stream) {
    stream << text << std::flush;
    EXPECT_EQ(read_text(path), "old");
    stream << 1.5;
  });
  EXPECT_TRUE(read_text(path) == text + "1.5");
}

TEST_F(WriteFile, AFailureKeepsTheOldFileAndNoTemporaryFile) {
  for (const std::size_t size : {2000, 200000}) // Below and above the buffer size.
    EXPECT_ERROR(const FileSizeLimit limit; write_text(path, std::string(size, 'x')), "File too large");
  EXPECT_ERROR(write_file(path, [](std::ostream &) { quadrille::fail("no data"); }), "no data");
  EXPECT_ERROR(write_file(path, [](std::ostream &stream) { stream.setstate(std::ios::failbit); }), "failbit");
  expect_only_old_file();
}

TEST_F(WriteFile, KeepsPermissionsAndAppliesTheUmaskToANewFile) {
  fs::permissions(path, static_cast<fs::perms>(0664));
  const mode_t original_mask = umask(027);
  write_text(path, "new");
  write_text(directory / "other", "new");
  umask(original_mask);
  EXPECT_EQ(fs::status(path).permissions(), static_cast<fs::perms>(0664));
  EXPECT_EQ(fs::status(directory / "other").permissions(), static_cast<fs::perms>(0640));
}

TEST_F(WriteFile, FollowsSymbolicLinksEvenIfTheyDangle) {
  fs::create_symlink("file", directory / "link");
  fs::create_symlink("link", directory / "chain");
  fs::create_symlink("absent", directory / "dangling");
  write_text(directory / "chain", "new");
  write_text(directory / "dangling", "created");
  EXPECT_EQ(read_text(path), "new");
  EXPECT_EQ(read_text(directory / "absent"), "created");
  for (const char *name : {"link", "chain", "dangling"})
    EXPECT_TRUE(fs::is_symlink(directory / name)) << name;
}

TEST_F(WriteFile, WritesToAPipeDirectly) {
  const fs::path pipe = directory / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_text(pipe, "new");
  std::string received(3, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 3);
  close(reader);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(WriteFile, ContinuesAtTheOffsetOfAnOpenDescriptor) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_TRUNC);
  EXPECT_EQ(write(descriptor, "a", 1), 1);
  write_text("/dev/fd/" + std::to_string(descriptor), "b");
  EXPECT_EQ(write(descriptor, "c", 1), 1);
  close(descriptor);
  EXPECT_EQ(read_text(path), "abc");
}

TEST_F(WriteFile, RefusesAnInvalidPath) {
  EXPECT_ERROR(write_text(directory, "new"), "Is a directory");
  EXPECT_ERROR(write_text("", "new"), "No such file");
  EXPECT_ERROR(write_text(path / "file", "new"), "Not a directory");
  EXPECT_ERROR(quadrille::require_writable(directory / "absent/file", world), "No such file");
  fs::create_symlink("cycle", directory / "cycle");
  EXPECT_ERROR(write_text(directory / "cycle", "new"), "symbolic links");
}

TEST_F(WriteFile, RefusesAReadOnlyFile) {
  if (geteuid() == 0)
    GTEST_SKIP() << "root ignores permissions";
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_ERROR(write_text(path, "new"), "Permission denied");
  expect_only_old_file();
}

TEST_F(WriteFile, ConcatenatesThePartsInRankOrder) {
  // Rank 1 has no data, and rank 2 needs several messages.
  const auto make_part = [](int rank) { return std::string(rank == 1 ? 0 : 3 + 2500000 * rank, 'a' + rank); };
  write_file(path, make_part(world.rank()), world);
  std::string expected;
  for (int rank = 0; rank < world.size(); ++rank)
    expected += make_part(rank);
  EXPECT_TRUE(read_text(path) == (world.rank() == 0 ? expected : "old"));
}

TEST_F(WriteFile, AFailureThrowsOnEveryRank) {
  const std::string part(1000000, 'x');
  EXPECT_ERROR(const FileSizeLimit limit; write_file(path, part, world), "File too large");
  EXPECT_ERROR(write_file(directory / "absent/file", part, world), "No such file");
  expect_only_old_file();
}

} // namespace
