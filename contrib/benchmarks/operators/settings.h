#pragma once

#include <quadrille/base/macros.h>

#include <string>
#include <vector>

namespace quadrille::bench {

/// The command line of quadrille-bench.
struct Settings {
  std::vector<std::string> cases = {"gauss"}, peers, ceed_backends;
  std::vector<int> degrees = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<double> dof_counts = {on_gpu ? 1e7 : 1e6};
  std::string ceed_headers, file, output;
  double milliseconds = 10, gigabytes = 0;
  bool with_float = false, extras = false, parallel_setup = false, no_peer = false, cpu_clock = false,
       ceed_one_numbering = false;
};

} // namespace quadrille::bench
