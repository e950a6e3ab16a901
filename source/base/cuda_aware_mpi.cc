#include "cuda_aware_mpi.h"

#include <quadrille/base/error.h>

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <charconv>

namespace quadrille::detail {
namespace {

/// Returns the text after the first `label` and any blanks, or an empty view if there is no such label.
std::string_view find_labeled_text(std::string_view text, std::string_view label) {
  const std::size_t label_index = text.find(label);
  if (label_index == std::string_view::npos)
    return {};
  return text.substr(std::min(text.find_first_not_of(" \t", label_index + label.size()), text.size()));
}

/// Returns the integer after `label`, or 0 if there is none.
int parse_major_version(std::string_view text, std::string_view label) {
  const std::string_view version = find_labeled_text(text, label);
  int major_version = 0;
  std::from_chars(version.data(), version.data() + version.size(), major_version);
  return major_version;
}

bool query_cuda_support() {
#if defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH's MPIX_Query_cuda_support() wraps this call in an assertion, which is inverted in version 3.4.
  int is_supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS && is_supported != 0;
#elif defined(OPEN_MPI) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

} // namespace

std::optional<bool> read_cuda_aware_override(const EnvironmentLookup &get_variable) {
  constexpr const char *name = "QUADRILLE_CUDA_AWARE_MPI";
  const std::string value = get_variable(name);
  if (value.empty() || value == "AUTO")
    return std::nullopt;
  require(value == "ON" || value == "OFF", "the environment variable ", name, " is '", value,
          "'. Set it to ON (MPI buffers in GPU memory), OFF (in pinned host memory) or AUTO.");
  return value == "ON";
}

bool is_cuda_query_reliable(std::string_view library_version) {
  // Open MPI 4 reports its build configuration, even if no transport with CUDA support is loaded.
  if (parse_major_version(library_version, "Open MPI v") >= 5)
    return true;
  // MPICH's query ignores the communication device, and GPU support is a feature of the ch4 device.
  return parse_major_version(library_version, "MPICH Version:") >= 4 &&
         find_labeled_text(library_version, "MPICH Device:").starts_with("ch4");
}

bool is_mpi_cuda_aware() {
  // The loaded library can be older than mpi.h: Open MPI 4 and 5 have the same soname.
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library_version{};
  int length = 0;
  MPI_Get_library_version(library_version.data(), &length);
  return is_cuda_query_reliable(library_version.data()) && query_cuda_support();
}

} // namespace quadrille::detail
