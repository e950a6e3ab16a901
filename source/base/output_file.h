// The POSIX calls behind write_file().
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <streambuf>
#include <vector>

namespace quadrille::detail {

/// What a path refers to, after following symbolic links.
struct OutputTarget {
  /// Throws unless the process may write the file, and replace it if it is a regular file.
  explicit OutputTarget(const std::filesystem::path &path);

  bool is_replaceable() const { return descriptor < 0 && (!status || S_ISREG(status->st_mode)); }

  std::filesystem::path resolved_path;
  std::optional<struct stat> status; ///< Empty if the file does not exist.
  int descriptor = -1;               ///< Of this process, for a path such as /dev/stdout.
};

/// A stream buffer whose contents replace the target in commit(). The destructor removes an uncommitted
/// temporary file. std::filebuf exposes neither its descriptor, for fsync(), nor the errno of a failed write.
class OutputFile : public std::streambuf {
public:
  explicit OutputFile(const std::filesystem::path &path);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile() override;

  /// Throws if a write has failed.
  void require_no_error() const;
  void commit();

protected:
  int_type overflow(int_type character) override;
  int sync() override;

private:
  void check_result(int result);
  void copy_permissions();

  std::filesystem::path path_, temporary_path_;
  OutputTarget target_;
  std::vector<char> buffer_;
  int descriptor_ = -1, error_number_ = 0;
};

} // namespace quadrille::detail
