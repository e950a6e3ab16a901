#pragma once

#include "../timing.h"
#include "settings.h"

#include <mpi.h>

#include <algorithm>
#include <functional>

namespace quadrille::bench {

using Call = std::function<void()>;

/// Returns the median time of each call over `batch_count` batches, on the slowest rank. The calls are
/// interleaved, so that a drift in machine speed affects all of them equally.
inline std::vector<double> measure_interleaved(const std::vector<Call> &calls, const Settings &settings,
                                               int batch_count = 7) {
  const auto measure_seconds = [&](const Call &call, int call_count) {
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = settings.cpu_clock ? measure_mean_seconds<ThreadClock>(call, call_count)
                                        : measure_mean_seconds(call, call_count);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
  };
  std::vector<std::vector<double>> times(calls.size());
  for (int batch = 0; batch < batch_count; ++batch)
    for (std::size_t k = 0; k < calls.size(); ++k) {
      const auto get_call_count = [&](double seconds) {
        return 1 + static_cast<int>(1e-3 * settings.milliseconds / seconds);
      };
      // A short call gets a warm-up run, which reloads its data into the caches.
      const double estimated_seconds =
          batch == 0 || get_call_count(times[k].back()) > 1 ? measure_seconds(calls[k], 1) : times[k].back();
      times[k].push_back(
          measure_seconds(calls[k], get_call_count(batch == 0 ? estimated_seconds : times[k].back())));
    }
  std::vector<double> medians;
  for (std::vector<double> &samples : times) {
    std::ranges::sort(samples);
    medians.push_back(samples[batch_count / 2]);
  }
  return medians;
}

} // namespace quadrille::bench
