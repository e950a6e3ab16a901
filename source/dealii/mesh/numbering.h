// Maps the node or element numbers of a file to indices into MeshData.
#pragma once

#include "text_scanner.h"

#include <unordered_map>
#include <vector>

namespace quadrille::detail::mesh {

/// Errors give the current line of the scanner that is passed in.
class Numbering {
public:
  explicit Numbering(const char *entity_name) : entity_name_(entity_name) {}

  void add_number(unsigned number, std::size_t index, const TextScanner &scanner) {
    scanner.require(indices_.emplace(number, index).second, entity_name_, " ", number, " is defined twice.");
  }

  unsigned get_index(unsigned number, const TextScanner &scanner) const {
    const auto entry = indices_.find(number);
    scanner.require(entry != indices_.end(), entity_name_, " ", number, " is not defined.");
    return entry->second;
  }

  /// Returns the indices of those of first, first + step, ..., last that are defined, in no particular order.
  std::vector<unsigned> find_range(unsigned first, unsigned last, unsigned step) const {
    std::vector<unsigned> result;
    if ((last - first) / step < indices_.size()) {
      for (std::size_t number = first; number <= last; number += step)
        if (const auto entry = indices_.find(number); entry != indices_.end())
          result.push_back(entry->second);
    } else {
      for (const auto &[number, index] : indices_)
        if (number >= first && number <= last && (number - first) % step == 0)
          result.push_back(index);
    }
    return result;
  }

private:
  const char *entity_name_;
  std::unordered_map<unsigned, unsigned> indices_;
};

} // namespace quadrille::detail::mesh
