#include "slow_fill.h"

#include <quadrille/base/kokkos.h>

void fill_slowly(double *entries, int count, double value) {
  quadrille::for_each_index(
      "slow fill", count, KOKKOS_LAMBDA(std::int64_t i) {
        volatile double sum = 0;
        for (int step = 0; step < 20000; ++step)
          sum = sum + 1;
        entries[i] = value * sum / 20000;
      });
}
