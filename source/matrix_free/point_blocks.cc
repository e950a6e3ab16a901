#include <quadrille/matrix_free/point_blocks.h>

#include <quadrille/base/kokkos.h>
#include <quadrille/blas/detail/invert_block.h>

namespace quadrille {

using namespace detail;

namespace {

constexpr int max_components = 8;

/// Returns at [shift - 1][row] the column of each owned row, or no_dof if either is constrained. All DoFs of
/// a node have one owner, which has a cell at that node.
std::vector<int> find_columns(const CellSpace &space) {
  const DofMap &map = space.get_only_group().dofs;
  const int n = space.n_components(), length = map.n_slots;
  const std::int64_t n_owned = space.layout()->n_owned();
  const auto is_eligible = [&](int dof) {
    return dof < n_owned && space.get_constraints().is_unconstrained(dof);
  };
  std::vector<int> columns((n - 1) * n_owned, no_dof);
  for (int cell = 0; cell < map.n_cells(); ++cell) {
    const std::span<const int> dofs = map.get_dofs(cell);
    for (int slot = 0; slot < length; ++slot)
      for (int s = 1; s < n && is_eligible(dofs[slot]); ++s)
        if (const int column = dofs[(slot + s * length / n) % length]; is_eligible(column))
          columns[(s - 1) * n_owned + dofs[slot]] = column;
  }
  return columns;
}

/// Collective. Takes the columns of the owned rows for one shift, and returns those of the ghosts, with
/// no_dof for a column that is not local.
std::vector<int> find_ghost_columns(const CellSpace &space, const int *columns) {
  const Layout &layout = *space.layout();
  std::vector<double> global(layout.n_owned());
  for (std::size_t row = 0; row < global.size(); ++row)
    global[row] = static_cast<double>(columns[row] < 0 ? -1 : layout.get_first_owned() + columns[row]);
  DeviceArray<double> owned, ghosts;
  GhostExchange<double> exchange = space.get_communicator().collectively([&] {
    owned = {"columns", global};
    ghosts = {"columns of ghosts", static_cast<std::size_t>(layout.n_ghosts())};
    return GhostExchange<double>(space.layout());
  });
  exchange.start_update(owned.data());
  exchange.finish_update(ghosts.data());
  std::vector<int> result;
  for (const double column : ghosts.to_host()) {
    const std::int64_t local = column < 0 ? -1 : layout.get_local_index(static_cast<GlobalIndex>(column));
    result.push_back(local < 0 ? no_dof : static_cast<int>(local));
  }
  return result;
}

template <typename Number>
void store_diagonal(Number *entries, const Vector<double> &diagonal, const int *columns) {
  const double *values = diagonal.data();
  for_each_index(
      "quadrille: store point blocks", static_cast<std::int64_t>(diagonal.locally_owned_size()),
      KOKKOS_LAMBDA(std::int64_t i) {
        entries[i] = columns == nullptr || columns[i] >= 0 ? static_cast<Number>(values[i]) : 0;
      });
}

/// Each row finds its row of the inverse by elimination with pivoting.
template <typename Number>
void invert_point_blocks(Number *inverse, const Number *entries, const int *columns, std::int64_t size, int n,
                         int *singular) {
  for_each_index(
      "quadrille: invert point blocks", size, KOKKOS_LAMBDA(std::int64_t i) {
        // The transposed block with this row's component first, and the first unit vector.
        double block[max_components * max_components], solution[max_components];
        for (int r = 0; r < n; ++r) {
          const std::int64_t row = r == 0 ? i : columns[(r - 1) * size + i];
          for (int c = 0; c < n; ++c)
            block[c * n + r] = row < 0 ? c == r : entries[(c - r + n) % n * size + row];
          solution[r] = r == 0 ? 1 : 0;
        }
        const bool is_regular = solve_block(block, solution, n, 1);
        for (int s = 0; s < n; ++s) {
          const auto entry = static_cast<Number>(solution[s]);
          inverse[s * size + i] = entry;
          if (!is_regular || !std::isfinite(entry))
            Kokkos::atomic_exchange(singular, 1);
        }
      });
}

template <typename Number>
void multiply_point_blocks(Number *dst, const Number *src, const Number *entries, const int *columns,
                           std::int64_t size, int n) {
  for_each_index(
      "quadrille: apply point blocks", size, KOKKOS_LAMBDA(std::int64_t i) {
        Number sum = entries[i] * src[i];
        for (int s = 1; s < n; ++s)
          if (const int column = columns[(s - 1) * size + i]; column >= 0)
            sum += entries[s * size + i] * src[column];
        dst[i] = sum;
      });
}

} // namespace

template <typename Number>
PointBlockDiagonal<Number>::PointBlockDiagonal(const Operator<Number> &A)
    : tracker_(A.get_descriptor()), blocks_(compute_blocks(A.template copy<double>())) {}

template <typename Number>
typename PointBlockDiagonal<Number>::Blocks
PointBlockDiagonal<Number>::compute_blocks(const Operator<double> &A) {
  const CellSpace &space = *A.get_space();
  const int n = space.n_components();
  const std::int64_t size = space.layout()->n_owned();
  const Communicator &communicator = space.get_communicator();
  A.require_diagonal("PointBlockDiagonal");
  require(!space.get_element().has_mixed_degrees() && n <= max_components, "PointBlockDiagonal needs up to ",
          max_components, " components of one degree. Use diagonal().");
  Blocks blocks;
  Vector<double> diagonal = A.diagonal();
  std::vector<int> columns;
  Pipeline<double> pipeline = communicator.collectively([&] {
    columns = find_columns(space);
    blocks.columns = std::make_shared<DeviceArray<int>>("columns of point blocks", columns);
    blocks.entries = {"point blocks", static_cast<std::size_t>(n * size)};
    return Pipeline<double>(space);
  });
  store_diagonal(blocks.entries.data(), diagonal, nullptr);

  for (int s = 1; s < n; ++s) {
    const int *owned_columns = columns.data() + (s - 1) * size;
    const std::vector<int> ghost_columns = find_ghost_columns(space, owned_columns);
    const ColumnFunction get_column = [&](int row) {
      return row < size ? owned_columns[row] : ghost_columns[row - size];
    };
    communicator.collectively([&] { return ConstrainedDiagonal(make_diagonal_tables(space, s, get_column)); })
        .compute(diagonal.data(), pipeline, A.make_arguments(), A.get_physics().apply,
                 A.get_physics().diagonal);
    for (const FaceTerm &term : A.get_terms()) {
      FaceOperator<double> faces(term);
      pipeline.add(diagonal.data(), [&](GhostedVectorView<double> entries) {
        communicator.collectively([&] { add_face_diagonal(faces, entries, s, get_column); });
      });
    }
    store_diagonal(blocks.entries.data() + s * size, diagonal, blocks.columns->data() + (s - 1) * size);
  }
  return blocks;
}

template <typename Number>
typename PointBlockDiagonal<Number>::Blocks
PointBlockDiagonal<Number>::invert_blocks(const Blocks &blocks) const {
  const CellSpace &space = *tracker_.get_descriptor().space;
  Blocks result{{}, blocks.columns};
  space.get_communicator().collectively([&] {
    result.entries = {"inverse point blocks", blocks.entries.size()};
    DeviceArray<int> singular("whether a block is singular", std::vector<int>{0});
    invert_point_blocks(result.entries.data(), blocks.entries.data(), blocks.columns->data(),
                        space.layout()->n_owned(), space.n_components(), singular.data());
    require(
        singular.to_host()[0] == 0,
        "PointBlockDiagonal: a block has no inverse. Check the coefficients, or use another preconditioner.");
  });
  return result;
}

template <typename Number>
void PointBlockDiagonal<Number>::refresh() const {
  tracker_.refresh("PointBlockDiagonal", [&](const detail::OperatorDescriptor &descriptor) {
    Blocks blocks = compute_blocks(descriptor.make_operator<double>());
    blocks_ = is_inverse_ ? invert_blocks(blocks) : std::move(blocks);
  });
}

template <typename Number>
PointBlockDiagonal<Number> PointBlockDiagonal<Number>::inverse() const {
  refresh();
  return {tracker_, invert_blocks(blocks_), !is_inverse_};
}

template <typename Number>
void PointBlockDiagonal<Number>::vmult(Vector<Number> &dst, const Vector<Number> &src) const {
  const CellSpace &space = *tracker_.get_descriptor().space;
  space.require_layout("vmult", "src", *src.layout());
  space.require_layout("vmult", "dst", *dst.layout());
  detail::require_no_overlap("vmult", dst, src);
  refresh();
  multiply_point_blocks(dst.data(), src.data(), blocks_.entries.data(), blocks_.columns->data(),
                        space.layout()->n_owned(), space.n_components());
}

template class PointBlockDiagonal<float>;
template class PointBlockDiagonal<double>;

} // namespace quadrille
