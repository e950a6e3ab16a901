/// @file
/// A sparse matrix on the host, as a list of entries.
#pragma once

#include <quadrille/base/layout.h>

#include <vector>

namespace quadrille {

/// A list of matrix entries, by global indices from 0. They may be in any order, repeat, and lie in any
/// rank's rows.
/// @ingroup sparse
struct Coordinates {
  /// The row index of each entry.
  std::vector<GlobalIndex> rows;
  /// The column index of each entry.
  std::vector<GlobalIndex> columns;

  /// @return The number of entries.
  std::size_t size() const { return rows.size(); }

  /// Appends an entry.
  /// @param row,column Its global indices.
  void push_back(GlobalIndex row, GlobalIndex column) {
    rows.push_back(row);
    columns.push_back(column);
  }

  /// Reserves memory.
  /// @param count The expected number of entries.
  void reserve(std::size_t count) {
    rows.reserve(count);
    columns.reserve(count);
  }
};

/// An m × n matrix, or one rank's contribution to it. Values with equal coordinates are summed.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
struct Triplets {
  /// The global number of rows.
  GlobalIndex m = 0;
  /// The global number of columns.
  GlobalIndex n = 0;
  /// The indices of each entry.
  Coordinates coordinates;
  /// The value of each entry.
  std::vector<T> values;

  /// @return The number of entries, counting duplicates.
  std::size_t size() const { return values.size(); }

  /// Appends an entry.
  /// @param row,column Its global indices.
  /// @param value Its value.
  void add(GlobalIndex row, GlobalIndex column, T value) {
    coordinates.push_back(row, column);
    values.push_back(value);
  }

  /// Reserves memory.
  /// @param count The expected number of entries.
  void reserve(std::size_t count) {
    coordinates.reserve(count);
    values.reserve(count);
  }
};

} // namespace quadrille
