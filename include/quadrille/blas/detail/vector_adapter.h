// Presents the vectors of another library as Quadrille's.
#pragma once

#include <quadrille/base/macros.h>
#include <quadrille/blas/vector.h>

#include <algorithm>
#include <utility>

namespace quadrille {
template <typename V>
struct ForeignVectorTraits;
} // namespace quadrille

namespace quadrille::detail {

template <typename To, typename From>
void upload_converted(To *device, const From *host, std::size_t n) {
  if constexpr (std::is_same_v<To, From>)
    upload(device, host, n);
  else
    upload(device, std::vector<To>(host, host + n).data(), n);
}

template <typename To, typename From>
void download_converted(To *host, const From *device, std::size_t n) {
  if constexpr (std::is_same_v<To, From>) {
    download(host, device, n);
  } else {
    std::vector<From> staged(n);
    download(staged.data(), device, n);
    std::copy(staged.begin(), staged.end(), host);
  }
}

/// Presents foreign vectors as Quadrille's: without a copy if the memory space and the number type match,
/// otherwise through temporary vectors.
template <typename T>
class VectorAdapter {
public:
  /// Collective. Calls function(dst, src), which may read dst only if `reads_dst` is set. If each block has
  /// the size of `layout`, there is one call per block; otherwise the blocks are concatenated into one
  /// vector.
  template <typename V, typename Function>
  void apply(const char *function_name, const Layout &layout, V &dst, const V &src, bool reads_dst,
             const Function &function) {
    using U = typename ForeignVectorTraits<V>::Number;
    const auto dst_blocks = ForeignVectorTraits<V>::get_blocks(dst),
               src_blocks = ForeignVectorTraits<V>::get_blocks(const_cast<V &>(src));
    const std::size_t call_count =
        src_blocks.size() > 1 && src.size() == src_blocks.size() * layout.size() ? src_blocks.size() : 1;
    const auto select_blocks = [&](const Blocks<U> &all_blocks, std::size_t call) {
      return call_count == 1 ? all_blocks : Blocks<U>{all_blocks[call]};
    };
    layout.get_communicator().collectively([&] {
      require(&dst != &src, function_name, ": dst and src are the same memory. Use a second vector.");
      require(call_count == 1 || dst_blocks.size() == call_count, function_name, ": src has ", call_count,
              " blocks, and dst has ", dst_blocks.size(), ".");
      for (std::size_t call = 0; call < call_count; ++call) {
        require_size(function_name, "src", select_blocks(src_blocks, call), layout);
        require_size(function_name, "dst", select_blocks(dst_blocks, call), layout);
      }
    });
    if (!owned_layout_)
      owned_layout_ = std::make_shared<const Layout>(layout.get_communicator(), layout.n_owned());

    constexpr bool is_device_accessible = ForeignVectorTraits<V>::on_device || !on_gpu;
    for (std::size_t call = 0; call < call_count; ++call) {
      if constexpr (is_device_accessible && std::is_same_v<T, U>)
        if (src_blocks.size() == call_count && dst_blocks.size() == call_count) {
          Vector<T> dst_view = make_view(dst_blocks[call]);
          function(dst_view, make_view(src_blocks[call]));
          continue;
        }
      if (dst_.layout() != owned_layout_)
        layout.get_communicator().collectively([&] {
          src_.reinit(owned_layout_, true);
          dst_.reinit(owned_layout_, true);
        });
      const auto copy_in = [&](blas::Span<U> foreign, blas::Span<T> native) {
        copy_entries<is_device_accessible, true>(foreign, native);
      };
      for_each_block(select_blocks(src_blocks, call), src_, copy_in);
      if (reads_dst)
        for_each_block(select_blocks(dst_blocks, call), dst_, copy_in);
      function(dst_, src_);
      for_each_block(select_blocks(dst_blocks, call), dst_, [&](blas::Span<U> foreign, blas::Span<T> native) {
        copy_entries<is_device_accessible, false>(native, foreign);
      });
    }
    ForeignVectorTraits<V>::zero_out_ghosts(dst);
  }

private:
  template <typename U>
  using Blocks = std::vector<blas::Span<U>>;

  template <typename U>
  static void require_size(const char *function_name, const char *name, const Blocks<U> &blocks,
                           const Layout &layout) {
    std::int64_t n = 0;
    for (const auto &block : blocks)
      n += block.size();
    require(n == layout.n_owned(), function_name, ": ", name, " owns ", n, " entries, the operator expects ",
            layout.n_owned(), ". Create it with initialize_dof_vector().");
  }

  Vector<T> make_view(blas::Span<T> entries) const {
    Vector<T> vector;
    vector.layout_ = owned_layout_;
    vector.local_ = entries;
    return vector;
  }

  template <typename U, typename F>
  static void for_each_block(const Blocks<U> &blocks, Vector<T> &concatenated, const F &f) {
    T *next = concatenated.data();
    for (const auto &block : blocks)
      f(block, {std::exchange(next, next + block.size()), block.size()});
  }

  template <bool is_device_accessible, bool to_device, typename From, typename To>
  static void copy_entries(blas::Span<From> from, blas::Span<To> to) {
    if constexpr (is_device_accessible)
      blas::Handle<To>().copy(blas::Span<const From>(from), to);
    else if constexpr (to_device)
      upload_converted(to.data(), from.data(), from.size());
    else
      download_converted(to.data(), from.data(), from.size());
  }

  std::shared_ptr<const Layout> owned_layout_; ///< Without ghosts.
  Vector<T> dst_, src_;
};

} // namespace quadrille::detail
