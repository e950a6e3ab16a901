#include "checkpoint_files.h"

#include <quadrille/base/write_file.h>

#include <boost/crc.hpp>
#include <p4est_connectivity.h>

#include <cctype>
#include <fstream>
#include <limits>
#include <utility>

namespace {

const std::string manifest_header = "quadrille-checkpoint 2";

void require_valid(bool condition, const std::string &path, const char *cause) {
  quadrille::require(condition, "the checkpoint file ", path, " ", cause,
                     ". Restore the checkpoint, or run from the first step.");
}

std::ifstream open_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  require_valid(file.is_open(), path, "is missing or unreadable");
  return file;
}

template <typename T>
T read_binary(const std::string &path, std::uint64_t offset) {
  T value{};
  std::ifstream file = open_file(path);
  file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char *>(&value), sizeof(T));
  require_valid(file.good(), path, "is truncated");
  return value;
}

/// Returns the number of active cells in a file of p4est_save(). p4est_load() would abort on a truncated
/// file.
std::uint64_t validate_forest(const std::string &path, std::uint64_t tree_count) {
  open_file(path);
  std::size_t connectivity_size = 0;
  p4est_connectivity_t *connectivity = p4est_connectivity_load(path.c_str(), &connectivity_size);
  require_valid(connectivity != nullptr, path, "is truncated or corrupt");
  const bool has_same_trees = std::cmp_equal(connectivity->num_trees, tree_count);
  p4est_connectivity_destroy(connectivity);
  require_valid(has_same_trees, path, "has another coarse mesh");

  // The header has six integers, the last of which is the number of ranks, and then the cumulative numbers of
  // cells by rank and by tree. Each cell follows as two coordinates and a level.
  const auto align = [](std::uint64_t offset) { return (offset + 31) / 32 * 32; };
  const std::uint64_t header_offset = align(connectivity_size);
  const auto rank_count = read_binary<std::array<std::uint64_t, 6>>(path, header_offset).back();
  const std::uint64_t header_end = header_offset + (6 + rank_count + tree_count) * sizeof(std::uint64_t);
  const auto cell_count = read_binary<std::uint64_t>(path, header_end - sizeof(std::uint64_t));
  require_valid(std::filesystem::file_size(path) ==
                    align(header_end) + cell_count * 3 * sizeof(p4est_qcoord_t),
                path, "is truncated or corrupt");
  return cell_count;
}

std::uint32_t compute_checksum(const std::string &prefix, int step) {
  boost::crc_32_type crc;
  crc.process_bytes(&step, sizeof(step));
  std::vector<char> buffer(1 << 16);
  for (std::size_t i = 0; i + 1 < checkpoint_suffixes.size(); ++i)
    for (std::ifstream file = open_file(prefix + checkpoint_suffixes[i]); file.good();)
      crc.process_bytes(buffer.data(), file.read(buffer.data(), std::ssize(buffer)).gcount());
  return crc.checksum();
}

} // namespace

void validate_mesh_files(const std::string &prefix, std::size_t coarse_cell_count,
                         std::size_t bytes_per_cell) {
  const std::string info_path = prefix + ".info", data_path = prefix + "_fixed.data";
  std::ifstream info = open_file(info_path);
  std::size_t version = 0, rank_count = 0, fixed_count = 0, variable_count = 0, tree_count = 0;
  info.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  info >> version >> rank_count >> fixed_count >> variable_count >> tree_count;
  require_valid(info.good(), info_path, "is truncated");
  require_valid(tree_count == coarse_cell_count, info_path, "has another coarse mesh");
  require_valid(fixed_count == 1 && variable_count == 0, info_path, "has another number of data sets");

  const std::uint64_t cell_count = validate_forest(prefix, tree_count);
  // The header has the size of a cell's refinement status, and the size of the status and the data.
  const auto sizes = read_binary<std::array<unsigned, 2>>(data_path, 0);
  require_valid(sizes[1] - sizes[0] == bytes_per_cell, data_path, "has another element or number of vectors");
  require_valid(std::filesystem::file_size(data_path) == sizeof(sizes) + cell_count * sizes[1], data_path,
                "is truncated or belongs to another mesh");
}

void write_manifest(const std::string &prefix, int step) {
  quadrille::write_file(prefix + ".step", [&](std::ostream &file) {
    file << manifest_header << '\n' << step << ' ' << compute_checksum(prefix, step) << '\n';
  });
}

int read_manifest(const std::string &prefix) {
  const std::string path = prefix + ".step";
  std::ifstream file = open_file(path);
  int step = 0;
  if (std::isdigit(file.peek()) != 0) {
    require_valid(file >> step && (file >> std::ws).eof(), path, "is corrupt");
    return step;
  }
  std::string header;
  std::uint32_t checksum = 0;
  std::getline(file, header) >> step >> checksum;
  require_valid(file.good() && header == manifest_header, path,
                "is truncated or has an unknown format version");
  require_valid(checksum == compute_checksum(prefix, step), path,
                "has a checksum that does not match the other files");
  return step;
}
