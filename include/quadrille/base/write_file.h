/// @file
/// Checked, atomic replacement of files.
#pragma once

#include <quadrille/base/communicator.h>

#include <filesystem>
#include <functional>
#include <ostream>
#include <string_view>

namespace quadrille {

/// @addtogroup base
/// @{

/// Creates or replaces a file atomically: writes a temporary file in the same directory, synchronizes it with
/// the storage device, and renames it. Not collective.
///
/// Symbolic links are followed and kept. A replaced file keeps its permissions, and its owner and group where
/// the process may set them; other hard links keep the old contents. A device, a pipe or an open descriptor
/// such as `/dev/stdout` is written directly.
/// @param path The file.
/// @param write Writes the contents to its argument, a binary stream with the classic locale.
/// @throws Error if the file or its directory is not writable, or if a write fails. Exceptions from `write`
/// propagate. In either case an existing regular file is unchanged.
void write_file(const std::filesystem::path &path, const std::function<void(std::ostream &)> &write);

/// Writes the parts of all ranks to one file, in rank order, with the guarantees of the serial overload.
/// Collective. Only rank 0 accesses the file system.
/// @param path The file.
/// @param local_part This rank's bytes, which may be empty.
/// @param communicator The ranks.
/// @throws Error on every rank if writing fails.
void write_file(const std::filesystem::path &path, std::string_view local_part,
                const Communicator &communicator);

/// Checks before a long computation that write_file() has the permissions that it needs. Changes no file.
/// Collective.
/// @param path The file.
/// @param communicator The ranks that will write it.
/// @throws Error on every rank if rank 0 cannot write `path` or its directory.
void require_writable(const std::filesystem::path &path, const Communicator &communicator = {});

/// @}

} // namespace quadrille
