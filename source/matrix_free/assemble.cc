#include <quadrille/matrix_free/assemble.h>

#include "assembly/couplings.h"
#include "assembly/face_assembly.h"
#include "assembly/matrix_target.h"

#include <algorithm>

namespace quadrille {

using namespace detail;

namespace {

// Values other than a slot: the entry is dropped, or it is added through constraints or sent to another rank.
constexpr int no_slot = -1, indirect = -2;

// An element is the DoFs of a cell that one pass of the kernel couples.
int get_element_length(const CellSpace &space, int n_components) {
  return space.get_element().n_slots_per_component() * n_components;
}

// The matrices of some elements, stored as one cell-wise vector for each column. A thread takes one column of
// one element, so that neighboring threads add to one row.
struct ElementBatch {
  int n_elements, length, block;
  const int *indices;
  int *slots; ///< By row, then by thread.

  QUADRILLE_FUNCTION int n_threads() const { return n_elements * length; }

  struct Column {
    int index, first_entry;
  };
  QUADRILLE_FUNCTION Column get_column(int thread) const {
    return {thread % length, static_cast<int>(get_cell_offset(thread / length, length, block))};
  }
};

// Returns whether some entry is indirect.
bool find_slots(const ElementBatch &batch, const PatternView &matrix, int *flag) {
  zero_on_device(flag, 1);
  for_each_index(
      "quadrille: slots of cell matrices", batch.n_threads(), KOKKOS_LAMBDA(std::int64_t thread) {
        const ElementBatch::Column location = batch.get_column(static_cast<int>(thread));
        const int column = batch.indices[location.first_entry + location.index * batch.block];
        for (int i = 0; i < batch.length; ++i) {
          const int row = batch.indices[location.first_entry + i * batch.block];
          const int slot = row >= 0 && column >= 0
                               ? matrix.find_value_index(matrix.first_row + row, matrix.first_row + column)
                               : -1;
          const int destination = row == zero_index || column == zero_index ? no_slot
                                  : slot >= 0                               ? slot
                                                                            : indirect;
          batch.slots[std::int64_t{i} * batch.n_threads() + thread] = destination;
          if (destination == indirect && *flag == 0)
            Kokkos::atomic_exchange(flag, 1);
        }
      });
  int found = 0;
  download(&found, flag, 1);
  return found != 0;
}

// Moves 12 B for each entry of a cell matrix, plus the atomic sum.
template <typename Number>
void add_directly(const ElementBatch &batch, const Number *cell_matrices, Number *values) {
  for_each_index(
      "quadrille: add cell matrices", batch.n_threads(), KOKKOS_LAMBDA(std::int64_t thread) {
        const ElementBatch::Column location = batch.get_column(static_cast<int>(thread));
        const std::int64_t stride = batch.n_threads();
        const Number *column = cell_matrices + location.index * stride + location.first_entry;
        // Loads are batched, so that they do not wait for the preceding sum.
        constexpr int group = 4;
        for (int first = 0; first < batch.length; first += group) {
          int slot[group];
          Number value[group];
          for (int k = 0; k < group; ++k) {
            const bool is_inside = first + k < batch.length;
            slot[k] = is_inside ? batch.slots[(first + k) * stride + thread] : no_slot;
            value[k] = is_inside ? column[(first + k) * batch.block] : 0;
          }
          for (int k = 0; k < group; ++k)
            if (slot[k] >= 0)
              add_atomically(values + slot[k], value[k]);
        }
      });
}

template <typename Number>
void add_indirectly(const ElementBatch &batch, const Number *cell_matrices,
                    const MatrixTarget<Number> &target) {
  for_each_index(
      "quadrille: add constrained cell matrices", batch.n_threads(), KOKKOS_LAMBDA(std::int64_t thread) {
        const ElementBatch::Column location = batch.get_column(static_cast<int>(thread));
        const std::int64_t stride = batch.n_threads();
        const int *indices = batch.indices + location.first_entry;
        for (int i = 0; i < batch.length; ++i)
          if (batch.slots[i * stride + thread] == indirect)
            target.add_indirectly(
                indices[i * batch.block], indices[location.index * batch.block],
                cell_matrices[location.index * stride + location.first_entry + i * batch.block]);
      });
}

template <typename Number>
void add_identity(const MatrixView<Number> &matrix, const DeviceArray<int> &rows) {
  const int *row = rows.data();
  for_each_index(
      "quadrille: constrained rows", rows.size(), KOKKOS_LAMBDA(std::int64_t k) {
        add(matrix, matrix.first_row + row[k], matrix.first_row + row[k], 1);
      });
}

} // namespace

std::shared_ptr<const Pattern> detail::make_pattern(Format format, const CellSpace &space,
                                                    int n_coupled_components,
                                                    std::span<const FaceTerm> terms) {
  Coordinates coordinates = space.get_communicator().collectively(
      [&] { return compute_couplings(space, n_coupled_components, false); });
  for (const FaceTerm &term : terms)
    append_face_couplings(term, coordinates);
  return std::make_shared<Pattern>(format, MatrixShape{space.layout(), space.layout()}, coordinates,
                                   space.n_components());
}

template <typename Number>
template <typename Visit>
void Assembler<Number>::for_each_batch(const Visit &visit) {
  const CellOrder &order = space_->get_only_group().order;
  const int per_cell = space_->get_element().n_slots(),
            length = get_element_length(*space_, n_cell_components_);
  for (int begin = 0, end = 0; begin < order.size(); begin = end) {
    end = begin + std::min(cells_per_batch_, order.size() - begin);
    const std::int64_t first = std::int64_t{begin} * per_cell;
    visit(CellRange{begin, end}, ElementBatch{(end - begin) * (per_cell / length), length, order.block,
                                              indices_.data() + first, slots_.data() + first * length});
  }
}

template <typename Number>
Assembler<Number>::Assembler(const Operator<Number> &A, const SparseMatrix<Number> &matrix)
    : space_(A.get_space()), pattern_(matrix.pattern()), n_cell_components_(A.get_physics().n_components),
      n_coupled_components_(A.n_coupled_components()) {
  const Layout &layout = *space_->layout();
  require(layout.has_same_partition(*matrix.shape().rows) && pattern_->is_square(),
          "Assembler: the matrix is ", matrix.m(), " x ", matrix.n(),
          " and does not have the partition of the operator with ", A.m(),
          " rows. Create it with assemble().");
  Coordinates outgoing;
  layout.get_communicator().collectively([&] {
    const CellOrder &order = space_->get_only_group().order;
    const std::int64_t per_cell = space_->get_element().n_slots(),
                       length = get_element_length(*space_, n_cell_components_);
    const PatternView view = detail::get_expanded_view(pattern_->view());
    require_indexable(view.n_values());
    // A GPU is fastest with few launches, and a CPU with a batch that fits its cache.
    const std::int64_t batch_entries = 1 << (on_gpu ? 27 : 15);
    cells_per_batch_ = static_cast<int>(std::min<std::int64_t>(
        order.size(), (batch_entries / (per_cell * length * order.block) + 1) * order.block));
    indices_ = {
        "indices of cell matrices",
        interleave_entry_indices(
            order, per_cell, make_entry_index_function(space_->get_only_group().dofs, space_->get_buffer()))};
    slots_ = DeviceArray<int>("slots of cell matrices", indices_.size() * length);
    cell_matrices_ = DeviceArray<Number>("cell matrices", cells_per_batch_ * per_cell * length);
    DeviceArray<int> flag("whether a batch has indirect entries", 1);
    for_each_batch([&](CellRange, const ElementBatch &batch) {
      has_indirect_.push_back(find_slots(batch, view, flag.data()));
    });

    // Read from a shifted start, this is any one unit vector on every element.
    std::vector<Number> units((per_cell + length) * order.block);
    for (std::size_t k = 0; k < units.size(); k += length * order.block)
      std::fill_n(units.begin() + k, order.block, 1);
    unit_vectors_ = {"unit vectors", units};

    outgoing = compute_couplings(*space_, n_coupled_components_, true);
    std::vector<int> offsets{0};
    for (const GlobalIndex ghost : layout.get_ghosts())
      offsets.push_back(
          static_cast<int>(std::ranges::upper_bound(outgoing.rows, ghost) - outgoing.rows.begin()));
    ghosts_ = {"ghost rows", layout.get_ghosts()};
    ghost_offsets_ = {"offsets of ghost rows", offsets};
    ghost_columns_ = {"columns of ghost rows", outgoing.columns};
    ghost_values_ = DeviceArray<Number>("values of ghost rows", outgoing.size());
  });
  ghost_assembly_.emplace(pattern_, outgoing);
}

template <typename Number>
void Assembler<Number>::assemble(const Operator<Number> &A, SparseMatrix<Number> &matrix) {
  const BoundPhysics &physics = A.get_physics();
  require(A.get_space() == space_ && matrix.pattern() == pattern_ &&
              physics.n_components == n_cell_components_ && A.n_coupled_components() == n_coupled_components_,
          "assemble: this Assembler was made for another space, pattern or coupling of components. Make a "
          "new one.");
  space_->require_layout("assemble", "the matrix", *matrix.shape().rows);
  require(physics.is_form, "assemble: ", physics.name, " has no test function. Use make_functional().");
  A.require_linear("assemble");

  matrix.assemble([&](const MatrixView<Number> &view) {
    const GhostConstraintBuffer &buffer = space_->get_buffer();
    const MatrixTarget<Number> target{view,
                                      buffer.size(),
                                      buffer.get_view<Number>(),
                                      ghosts_.data(),
                                      ghost_columns_.data(),
                                      ghost_offsets_.data(),
                                      ghost_values_.data()};
    ghost_values_.set_zero();
    LaunchArguments<Number> arguments = A.make_arguments();
    arguments.src_access = VectorAccess::repeated;
    arguments.dst_access = VectorAccess::cell_wise;
    auto has_indirect = has_indirect_.begin();
    for_each_batch([&](CellRange cells, const ElementBatch &batch) {
      arguments.begin = cells.begin;
      arguments.end = cells.end;
      for (int j = 0; j < batch.length; ++j) {
        arguments.src.vector = unit_vectors_.data() + (batch.length - j) * batch.block;
        arguments.dst.vector = cell_matrices_.data() + std::int64_t{j} * batch.n_threads();
        physics.get_kernel<Number>()(arguments);
      }
      add_directly(batch, cell_matrices_.data(), view.values);
      if (*has_indirect++)
        add_indirectly(batch, cell_matrices_.data(), target);
    });
    for (const FaceTerm &term : A.get_terms())
      add_face_matrices(term, target);
    add_identity(view, buffer.get_constrained_dofs());
    ghost_assembly_.value().add_values(view, ghost_values_.data());
  });
}

template class Assembler<float>;
template class Assembler<double>;

} // namespace quadrille
