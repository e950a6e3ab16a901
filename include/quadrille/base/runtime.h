/// @file
/// Initialization, synchronization and properties of the device runtime.
#pragma once

#include <string>

/// The device runtime. It is initialized on first use, so programs need not call any of these functions.
/// @ingroup base
namespace quadrille::runtime {

/// @addtogroup base
/// @{

/// Initializes Kokkos and finalizes it at exit, unless it is initialized already. The first
/// device allocation calls this function. A rank uses the GPU whose index is its node-local rank modulo the
/// GPU count. Not collective.
/// @throws Error if a GPU build finds no GPU, if the launcher's local rank is invalid, or if Kokkos was
/// finalized after an earlier call.
void initialize();

/// Queries the state of Kokkos.
/// @return Whether it is initialized and not yet finalized.
bool is_running();

/// Waits for all work submitted to the device. Does nothing unless is_running().
/// @throws Error if some of that work failed on a GPU.
void synchronize();

/// Identifies the Kokkos back end.
/// @return Its name in lower case, such as "cuda", "serial" or "openmp".
std::string get_backend_name();

/// Counts the CPU threads that run a kernel. Calls initialize().
/// @return Their number, or 1 in a GPU build.
/// @throws Error if initialize() fails.
int n_threads();

/// Identifies the device. Calls initialize() in a GPU build.
/// @return The name of the GPU, or "CPU".
/// @throws Error if initialize() fails.
std::string get_device_name();

/// @}

} // namespace quadrille::runtime
