// Interpolation between the nodes of a coarse and a fine element, one direction at a time. For device
// sources.
#pragma once

#include <quadrille/base/detail/team.h>
#include <quadrille/matrix_free/form/kernel_list.h>
#include <quadrille/matrix_free/form/properties.h>
#include <quadrille/solvers/multigrid/transfer_launchers.h>

namespace quadrille::detail {

/// Shared memory has each element's fine nodes, and the coarse nodes use the first entries in each direction.
/// While direction d is swept, the directions before it have fine nodes and those after it coarse ones.
template <typename Number, int dim, int degree>
struct TransferKernel : TransferTableView {
  static constexpr int n_fine = degree + 1, n_coarse = get_coarser_degree(degree) + 1;
  static constexpr int fine_size = power(n_fine, dim), coarse_size = power(n_coarse, dim);
  static constexpr int threads = 256, batch_size = get_transfer_batch_size(dim, degree);
  using TeamScratch = Scratch<Number, batch_size * fine_size>;

  Number matrix[n_fine][n_coarse];

  QUADRILLE_FUNCTION int count_elements(const TeamHandle &team) const {
    const int n_remaining = n_elements - team.league_rank() * batch_size;
    return n_remaining < batch_size ? n_remaining : int{batch_size};
  }

  /// Converts an index over coarse nodes in the first `n_directions` directions to the numbering of fine
  /// nodes.
  template <int n_directions>
  QUADRILLE_FUNCTION static unsigned to_fine_numbering(unsigned index) {
    if constexpr (n_directions == 0)
      return index;
    else
      return index % n_coarse + n_fine * to_fine_numbering<n_directions - 1>(index / n_coarse);
  }

  template <int d, bool transposed>
  QUADRILLE_FUNCTION void sweep(const TeamHandle &team, Number *scratch) const {
    constexpr int stride = power(n_fine, d), n_lines = stride * power(n_coarse, dim - 1 - d);
    constexpr int n_in = transposed ? n_fine : n_coarse, n_out = transposed ? n_coarse : n_fine;
    for_each_team_index<threads>(team, count_elements(team) * n_lines, [&](unsigned index) QUADRILLE_INLINE {
      Number *line =
          scratch + index % stride + stride * n_fine * to_fine_numbering<dim - 1 - d>(index / stride);
      Number in[n_in];
      QUADRILLE_UNROLL
      for (int i = 0; i < n_in; ++i)
        in[i] = line[i * stride];
      QUADRILLE_UNROLL
      for (int o = 0; o < n_out; ++o) {
        Number sum = 0;
        QUADRILLE_UNROLL
        for (int i = 0; i < n_in; ++i)
          sum += (transposed ? matrix[i][o] : matrix[o][i]) * in[i];
        line[o * stride] = sum;
      }
    });
    synchronize_team(team);
  }

  /// Calls store(index, load(k, index)) for the items k < n of a list. Loads are issued in groups,
  /// because otherwise each would wait for the preceding store.
  template <typename Load, typename Store>
  QUADRILLE_FUNCTION static void for_each_item(const TeamHandle &team, const int *list, int n,
                                               const Load &load, const Store &store) {
    constexpr int group = on_gpu ? 4 : 1, step = on_gpu ? threads : 1;
    for (int first = on_gpu ? team.team_rank() : 0; first < n; first += group * step) {
      int index[group];
      decltype(load(0, 0)) loaded[group];
      QUADRILLE_UNROLL
      for (int g = 0; g < group; ++g)
        index[g] = first + g * step < n ? list[first + g * step] : 0;
      QUADRILLE_UNROLL
      for (int g = 0; g < group; ++g)
        if (first + g * step < n)
          loaded[g] = load(first + g * step, index[g]);
      QUADRILLE_UNROLL
      for (int g = 0; g < group; ++g)
        if (first + g * step < n)
          store(index[g], loaded[g]);
    }
  }

  /// A value and its offset in shared memory.
  struct ScratchEntry {
    Number value;
    unsigned offset;
  };
};

/// Moves 2 values and 6 B per fine DoF.
template <typename Number, int dim, int degree>
struct Prolongation : TransferKernel<Number, dim, degree> {
  using Base = TransferKernel<Number, dim, degree>;
  using ScratchEntry = typename Base::ScratchEntry;
  GhostedVectorView<const Number> coarse;
  Number *fine;

  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    Number *scratch = Base::TeamScratch::allocate(team);
    const int begin = this->batch_starts[team.league_rank()],
              end = this->batch_starts[team.league_rank() + 1];
    const std::int64_t first = std::int64_t{team.league_rank()} * Base::batch_size * Base::coarse_size;
    Base::for_each_item(
        team, this->coarse_indices + first, this->count_elements(team) * Base::coarse_size,
        [&](int k, int index) QUADRILLE_INLINE {
          return ScratchEntry{coarse[index], Base::template to_fine_numbering<dim>(k)};
        },
        [&](int, const ScratchEntry &item) QUADRILLE_INLINE { scratch[item.offset] = item.value; });
    synchronize_team(team);
    this->template sweep<0, false>(team, scratch);
    this->template sweep<1, false>(team, scratch);
    if constexpr (dim == 3)
      this->template sweep<2, false>(team, scratch);
    Base::for_each_item(
        team, this->fine_indices + begin, end - begin,
        [&](int k, int index)
            QUADRILLE_INLINE { return ScratchEntry{fine[index], this->scratch_offsets[begin + k]}; },
        [&](int index, const ScratchEntry &item)
            QUADRILLE_INLINE { fine[index] = item.value + scratch[item.offset]; });
  }
};

/// Moves 3 values and 6 B per fine DoF.
template <typename Number, int dim, int degree>
struct Restriction : TransferKernel<Number, dim, degree> {
  using Base = TransferKernel<Number, dim, degree>;
  using ScratchEntry = typename Base::ScratchEntry;
  const Number *b;
  Number *product;
  GhostedVectorView<Number> coarse;
  Number *element_results; ///< If not null, it is written instead of `coarse`.

  QUADRILLE_FUNCTION void operator()(const TeamHandle &team) const {
    Number *scratch = Base::TeamScratch::allocate(team);
    const int begin = this->batch_starts[team.league_rank()],
              end = this->batch_starts[team.league_rank() + 1];
    for_each_team_index<Base::threads>(team, Base::batch_size * Base::fine_size,
                                       [&](int k) QUADRILLE_INLINE { scratch[k] = 0; });
    synchronize_team(team);
    Base::for_each_item(
        team, this->fine_indices + begin, end - begin,
        [&](int k, int index) QUADRILLE_INLINE {
          return ScratchEntry{b[index] - product[index], this->scratch_offsets[begin + k]};
        },
        [&](int index, const ScratchEntry &item) QUADRILLE_INLINE {
          scratch[item.offset] = item.value;
          product[index] = 0;
        });
    synchronize_team(team);
    if constexpr (dim == 3)
      this->template sweep<2, true>(team, scratch);
    this->template sweep<1, true>(team, scratch);
    this->template sweep<0, true>(team, scratch);
    const std::int64_t first = std::int64_t{team.league_rank()} * Base::batch_size * Base::coarse_size;
    Base::for_each_item(
        team, this->coarse_indices + first, this->count_elements(team) * Base::coarse_size,
        [](int k, int) QUADRILLE_INLINE { return k; },
        [&](int index, int k) QUADRILLE_INLINE {
          const Number sum = scratch[Base::template to_fine_numbering<dim>(k)];
          if (element_results != nullptr)
            element_results[first + k] = sum;
          else if (index != zero_index && runs_on_one_thread)
            coarse[index] += sum;
          else if (index != zero_index)
            atomic_add(&coarse[index], sum);
        });
  }
};

/// Runs Kernel<Number, dim, degree>, whose further members are `operands`.
template <template <typename, int, int> class Kernel, typename Number, int dim, int degree,
          typename... Operands>
void launch_transfer(const char *label, const TransferArguments &arguments, const Operands &...operands) {
  using Base = TransferKernel<Number, dim, degree>;
  Base base{arguments.tables, {}};
  for (int f = 0; f < Base::n_fine; ++f)
    for (int c = 0; c < Base::n_coarse; ++c)
      base.matrix[f][c] = static_cast<Number>(arguments.matrix[f * Base::n_coarse + c]);
  for_each_team<Base::threads, typename Base::TeamScratch, sizeof(Number) == 4 ? 48 : 64>(
      label, arguments.n_batches, Kernel<Number, dim, degree>{base, operands...});
}

template <typename Number, int dim, int degree>
TransferLaunchers<Number> make_transfer_launchers() {
  return {[](const TransferArguments &arguments, GhostedVectorView<const Number> coarse, Number *fine) {
            launch_transfer<Prolongation, Number, dim, degree>("quadrille: prolongate", arguments, coarse,
                                                               fine);
          },
          [](const TransferArguments &arguments, const Number *b, Number *product,
             GhostedVectorView<Number> coarse, Number *element_results) {
            launch_transfer<Restriction, Number, dim, degree>("quadrille: restrict", arguments, b, product,
                                                              coarse, element_results);
          }};
}

template <int dim, int degree, bool has_float>
TransferKernels make_transfer_kernels() {
  if constexpr (has_float)
    return {{make_transfer_launchers<double, dim, degree>(), make_transfer_launchers<float, dim, degree>()}};
  else
    return {{make_transfer_launchers<double, dim, degree>(), TransferLaunchers<float>()}};
}

/// Instantiates the kernels of each degree whose bit is set in `degree_mask`, and returns those of `degree`.
/// They are null if its bit is not set.
template <int dim, int degree_mask, bool has_float, int candidate = max_degree>
TransferKernels select_transfer_kernels([[maybe_unused]] int degree) {
  if constexpr ((degree_mask >> candidate & 1) != 0)
    if (degree == candidate)
      return make_transfer_kernels<dim, candidate, has_float>();
  if constexpr (candidate > 1)
    return select_transfer_kernels<dim, degree_mask, has_float, candidate - 1>(degree);
  else
    return {};
}

/// Gives a cell physics the transfer kernels of the degrees that the library lacks. The sources that
/// quadrille_add_physics() generates call this.
template <int dim, int degree_mask, bool has_float, typename Physics, typename Number>
void add_transfer_kernels([[maybe_unused]] KernelList<Physics, Number> &list) {
  if constexpr (std::is_same_v<Number, double> && n_sides<Physics> == 0)
    list.find_transfer_kernels = select_transfer_kernels<dim, degree_mask, has_float>;
}

} // namespace quadrille::detail
