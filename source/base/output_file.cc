#include "output_file.h"

#include <quadrille/base/error.h>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <random>
#include <utility>

namespace quadrille::detail {
namespace {

[[noreturn]] void fail_to_open(const std::filesystem::path &path, int error_number) {
  fail("cannot write ", path.string(), ": ", std::strerror(error_number), ". Choose another path.");
}

std::filesystem::path get_directory(const std::filesystem::path &path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

} // namespace

OutputTarget::OutputTarget(const std::filesystem::path &path) : resolved_path(path) {
  if (struct stat existing{}; stat(path.c_str(), &existing) == 0)
    status = existing;
  else if (errno != ENOENT || path.empty())
    fail_to_open(path, errno);
  if (status && S_ISDIR(status->st_mode))
    fail_to_open(path, EISDIR);

  // stat() has excluded a cycle of links. std::filesystem::canonical() would refuse a dangling link.
  for (std::error_code error; std::filesystem::is_symlink(resolved_path, error);) {
    if (std::filesystem::equivalent(get_directory(resolved_path), "/proc/self/fd", error)) {
      const std::string name = resolved_path.filename().string();
      std::from_chars(name.data(), name.data() + name.size(), descriptor);
      return;
    }
    resolved_path = get_directory(resolved_path) / std::filesystem::read_symlink(resolved_path);
  }
  if (status && access(path.c_str(), W_OK) != 0)
    fail_to_open(path, errno);
  const std::filesystem::path directory = get_directory(resolved_path);
  if (is_replaceable() && access((directory / ".").c_str(), W_OK) != 0)
    fail("cannot write ", path.string(), ": cannot create a file in the directory ", directory.string(), ": ",
         std::strerror(errno), ". Choose a writable directory.");
}

OutputFile::OutputFile(const std::filesystem::path &path) : path_(path), target_(path), buffer_(1 << 16) {
  if (target_.descriptor >= 0) {
    // A duplicate shares the file offset, so that output before and after this one is not overwritten.
    descriptor_ = fcntl(target_.descriptor, F_DUPFD_CLOEXEC, 0);
  } else if (!target_.is_replaceable()) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // mkstemp() would ignore the umask, which must apply to a new file.
    std::random_device random;
    do {
      temporary_path_ =
          get_directory(target_.resolved_path) / (".quadrille-" + std::to_string(random()) + ".tmp");
      descriptor_ = open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         target_.status ? 0600 : 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
  }
  if (descriptor_ < 0)
    fail_to_open(path, errno);
  setp(buffer_.data(), buffer_.data() + buffer_.size());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0)
    close(descriptor_);
  if (!temporary_path_.empty())
    unlink(temporary_path_.c_str());
}

int OutputFile::sync() {
  for (const char *next = pbase(); next < pptr() && error_number_ == 0;) {
    if (const ssize_t byte_count = write(descriptor_, next, pptr() - next); byte_count > 0)
      next += byte_count;
    else if (byte_count == 0 || errno != EINTR)
      error_number_ = byte_count == 0 ? EIO : errno;
  }
  setp(pbase(), epptr());
  return error_number_ == 0 ? 0 : -1;
}

OutputFile::int_type OutputFile::overflow(int_type character) {
  if (sync() != 0)
    return traits_type::eof();
  return character == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(character));
}

void OutputFile::require_no_error() const {
  if (error_number_ != 0)
    fail("writing ", path_.string(), " failed: ", std::strerror(error_number_),
         ". Check the free space and the file size limit, or choose another path.");
}

void OutputFile::check_result(int result) {
  if (result != 0 && error_number_ == 0)
    error_number_ = errno;
  require_no_error();
}

void OutputFile::copy_permissions() {
  const struct stat &status = target_.status.value();
  // Only root may change the owner. Another group must not inherit the old group's access.
  const bool keeps_group = fchown(descriptor_, status.st_uid, status.st_gid) == 0 ||
                           fchown(descriptor_, static_cast<uid_t>(-1), status.st_gid) == 0;
  const mode_t mode =
      keeps_group ? status.st_mode & 0777 : (status.st_mode & 0707) | (status.st_mode & 07) << 3;
  // Some file systems, such as FAT, have no permissions.
  if (fchmod(descriptor_, mode) != 0 && errno != EPERM && errno != ENOTSUP)
    check_result(-1);
}

void OutputFile::commit() {
  check_result(sync());
  if (!target_.is_replaceable())
    return check_result(close(std::exchange(descriptor_, -1)));
  if (target_.status)
    copy_permissions();
  check_result(fsync(descriptor_));
  check_result(close(std::exchange(descriptor_, -1)));
  check_result(rename(temporary_path_.c_str(), target_.resolved_path.c_str()));
  temporary_path_.clear();
  // This makes the rename durable. The file is already replaced, so a failure is not an error.
  descriptor_ = open(get_directory(target_.resolved_path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ >= 0)
    fsync(descriptor_);
}

} // namespace quadrille::detail
