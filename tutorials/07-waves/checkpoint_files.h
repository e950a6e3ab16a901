// The format of a checkpoint's files. No function here is collective.
#pragma once

#include <array>
#include <string>

/// The files of Triangulation::save(), and last the manifest.
inline const std::array<std::string, 4> checkpoint_suffixes = {"", ".info", "_fixed.data", ".step"};

/// Throws quadrille::Error unless deal.II's files with this prefix are complete and have the given sizes.
void validate_mesh_files(const std::string &prefix, std::size_t coarse_cell_count,
                         std::size_t bytes_per_cell);

/// Writes `prefix.step` in format version 2: the step, and a CRC-32 of it and of deal.II's files.
void write_manifest(const std::string &prefix, int step);

/// Returns the step in `prefix.step`. Throws quadrille::Error if the checksum differs. Format version 1 has
/// only the step.
int read_manifest(const std::string &prefix);
