// Workloads that measure the peak memory bandwidth and flop rate of the device.
#pragma once

#include <functional>

namespace quadrille::bench {

/// A kernel launch, with the number of bytes that it transfers or of flops that it executes.
struct Workload {
  std::function<void()> call;
  double amount;
};

/// Streams vectors that exceed the caches. The amount is in bytes read and written.
Workload make_memory_workload();
/// Executes independent multiply-adds in double. The amount is in flops.
Workload make_arithmetic_workload();

/// Returns the size of the device memory in bytes.
double get_device_memory_size();

} // namespace quadrille::bench
