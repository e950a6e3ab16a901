#pragma once

#include <quadrille/base/runtime.h>

#include <chrono>
#include <ctime>

namespace quadrille::bench {

/// The CPU time of the calling thread.
struct ThreadClock {
  static std::chrono::nanoseconds now() {
    std::timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
};

/// Returns the mean time of `call_count` calls. Synchronizes with the device before and after them.
template <typename Clock = std::chrono::steady_clock, typename Call>
double measure_mean_seconds(const Call &call, int call_count) {
  runtime::synchronize();
  const auto start = Clock::now();
  for (int i = 0; i < call_count; ++i)
    call();
  runtime::synchronize();
  return std::chrono::duration<double>(Clock::now() - start).count() / call_count;
}

} // namespace quadrille::bench
