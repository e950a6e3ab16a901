// Transposes between contiguous arrays, one for each lane, and SIMD packs. For CPUs only.
#pragma once

#include <quadrille/matrix_free/kernel/pack.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace quadrille::detail {

#if !QUADRILLE_GPU
/// A square matrix whose rows are SIMD packs.
template <typename Number>
struct PackTile {
  static constexpr int size = n_lanes<Number>;
  using Row __attribute__((vector_size(size * sizeof(Number)))) = Number;

  /// Each round interleaves the rows of the first half with those of the second.
  template <int... lane>
  QUADRILLE_FUNCTION void transpose(std::integer_sequence<int, lane...> /*each*/) {
    unroll_loop<std::countr_zero(unsigned{size})>([&](int /*round*/) QUADRILLE_INLINE {
      PackTile old = *this;
      unroll_loop<size / 2>([&](int r) QUADRILLE_INLINE {
        const Row a = old.rows[r], b = old.rows[r + size / 2];
        rows[2 * r] = __builtin_shufflevector(a, b, (lane / 2 + lane % 2 * size)...);
        rows[2 * r + 1] = __builtin_shufflevector(a, b, ((size + lane) / 2 + lane % 2 * size)...);
      });
    });
  }
  QUADRILLE_FUNCTION void transpose() { transpose(std::make_integer_sequence<int, size>()); }

  /// Calls on_tile(first) for tiles that cover most of [0, count), and on_entry(k) for the remainder. The
  /// last tile may overlap the previous one.
  template <int count, typename OnTile, typename OnEntry>
  QUADRILLE_FUNCTION static void for_each_tile(const OnTile &on_tile, const OnEntry &on_entry) {
    constexpr int n_tiles = count < size ? 0 : (count + size - 1 - size / 4) / size;
    if constexpr (n_tiles > 0)
      unroll_on_gpu<n_tiles>([&](int s) QUADRILLE_INLINE { on_tile(std::min(s * size, count - size)); });
    for (int k = n_tiles * size; k < count; ++k)
      on_entry(k);
  }

  Row rows[size];
};

/// Sets lane l of pack(k) to array(l)[k], for each k below `count`.
template <int count, typename Number, typename Arrays, typename Packs>
QUADRILLE_FUNCTION void read_lanes(const Arrays &array, const Packs &pack) {
  PackTile<Number>::template for_each_tile<count>(
      [&](int first) QUADRILLE_INLINE {
        PackTile<Number> tile;
        unroll_loop<n_lanes<Number>>([&](int l) QUADRILLE_INLINE {
          std::memcpy(&tile.rows[l], array(l) + first, sizeof(Pack<Number>));
        });
        tile.transpose();
        unroll_loop<n_lanes<Number>>([&](int k) QUADRILLE_INLINE {
          pack(first + k) = read_pack(reinterpret_cast<Number *>(&tile.rows[k]));
        });
      },
      [&](int k) QUADRILLE_INLINE {
        pack(k) = make_pack<Number>([&](int l) QUADRILLE_INLINE { return array(l)[k]; });
      });
}

/// Sets array(l)[k] to lane l of pack(k), for each k below `count`.
template <int count, typename Number, typename Arrays, typename Packs>
QUADRILLE_FUNCTION void write_lanes(const Arrays &array, const Packs &pack) {
  PackTile<Number>::template for_each_tile<count>(
      [&](int first) QUADRILLE_INLINE {
        PackTile<Number> tile;
        unroll_loop<n_lanes<Number>>([&](int k) QUADRILLE_INLINE {
          write_pack(reinterpret_cast<Number *>(&tile.rows[k]), pack(first + k));
        });
        tile.transpose();
        unroll_loop<n_lanes<Number>>([&](int l) QUADRILLE_INLINE {
          std::memcpy(array(l) + first, &tile.rows[l], sizeof(Pack<Number>));
        });
      },
      [&](int k) QUADRILLE_INLINE {
        unroll_loop<n_lanes<Number>>([&](int l)
                                         QUADRILLE_INLINE { array(l)[k] = get_lanes<Number>(pack(k))[l]; });
      });
}
#endif

} // namespace quadrille::detail
