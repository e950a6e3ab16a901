// A node has a share in one entry of each part of a trace, so the diagonals of a face's blocks are lifted
// with products of two shares. That fails where an unknown reaches a face through several nodes.
#include "face_columns.h"

#include <quadrille/base/kokkos.h>

#include <algorithm>
#include <map>

namespace quadrille {
namespace {

/// The faces of cells with constraints, or with the same cell on both sides. They are few, and the host has
/// them.
class TangledFaces {
public:
  TangledFaces(FaceOperator<double> &faces, const SlotGroups &groups, const std::function<int(int)> &partner)
      : traces_(faces.traces()), width_(faces.term().faces->n_sides() * traces_.length()),
        per_pass_(faces.term().physics.n_components * traces_.n_parts() * traces_.layer()) {
    const CellSpace &space = *faces.term().faces->space();
    const TraceTables &tables = faces.term().faces->traces();
    const GhostConstraintBuffer &side = space.side();
    const auto meets_itself = [&](const SlotGroups::Pair &pair) {
      return pair.outside >= 0 && tables.slots[pair.inside].cell == tables.slots[pair.outside].cell;
    };
    const bool has_sums = space.order().with_masters.begin < space.order().with_masters.end;
    if (!has_sums && std::ranges::none_of(groups.pairs, meets_itself))
      return;
    const std::vector<int> indices = tables.expand_indices(), lists = side.lists().to_host();
    const std::vector<ConstraintRow> rows = side.rows().to_host();
    const std::vector<double> shares = tables.weights.to_host(), weights = side.weights().to_host();

    for (const SlotGroups::Pair &pair : groups.pairs) {
      const auto for_each_index_of = [&](const auto &f) {
        for (int s = 0; s * traces_.length() < width_; ++s)
          for (int c = 0; c < space.n_components(); ++c)
            for_each_share(space, shares, traces_.n_parts(), tables.slots[pair.inside + s], c,
                           [&](int entry, std::int64_t node, double share) {
                             f(s * traces_.length() + entry, indices[node], share);
                           });
      };
      bool tangled = meets_itself(pair);
      if (has_sums)
        for_each_index_of(
            [&](int /*entry*/, int index, double /*share*/) { tangled |= side.row_of(index) >= 0; });
      if (!tangled)
        continue;
      std::map<int, std::map<int, double>> of_unknowns;
      for_each_index_of([&](int entry, int index, double share) {
        if (const int row = side.row_of(index); row >= 0)
          for (int k = 0; k < rows[row].length; ++k)
            of_unknowns[lists[rows[row].first_index + k]][entry] +=
                share * weights[rows[row].first_weight + k * rows[row].stride];
        else if (index != zero_index)
          of_unknowns[index][entry] += share;
      });
      for (const auto &[index, trace] : of_unknowns) {
        const auto other = of_unknowns.find(partner ? partner(index) : index);
        if (other == of_unknowns.end())
          continue;
        shapes_.push_back(
            {first_slots.size(), {trace.begin(), trace.end()}, {other->second.begin(), other->second.end()}});
        unknowns_.push_back(index);
      }
      first_slots.push_back(pair.inside);
    }
    sums_.resize(shapes_.size());
    on_device_ = {"tangled faces", first_slots};
    columns_ = DeviceArray<double>("columns of tangled faces", first_slots.size() * width_);
    ordered_sum_.emplace(unknowns_, space.layout()->n_owned(), side.size());
  }

  /// Follows apply_to_units() for one side.
  void take_column(int side, int entry) {
    const int *slots = on_device_.data(), width = width_, length = traces_.length();
    const double *from = traces_.numbers().data();
    double *to = columns_.data();
    if (columns_.empty())
      return;
    for_each_index(
        "quadrille: columns of tangled faces", static_cast<std::int64_t>(columns_.size()),
        KOKKOS_LAMBDA(std::int64_t i) { to[i] = from[std::int64_t{slots[i / width]} * length + i % width]; });
    const std::vector<double> columns = columns_.to_host();
    for (std::size_t k = 0; k < shapes_.size(); ++k) {
      const auto &[face, tested, trace] = shapes_[k];
      for (int first = 0; first < length; first += per_pass_) {
        const int column = side * length + first + entry;
        const auto found =
            std::ranges::partition_point(trace, [&](const auto &term) { return term.first < column; });
        if (found != trace.end() && found->first == column)
          for (const auto &[row, weight] : tested)
            if (row % length / per_pass_ == first / per_pass_)
              sums_[k] += weight * columns[face * width + row] * found->second;
      }
    }
  }

  void add_to(GhostedVectorView<double> diagonal) const {
    if (ordered_sum_)
      ordered_sum_->sum(diagonal, DeviceArray<double>("diagonal of tangled faces", sums_).data(), true);
  }

  std::vector<int> first_slots;

private:
  /// On one face, the traces of the shape functions of a row and of its column.
  struct Shape {
    std::size_t face;
    std::vector<std::pair<int, double>> row, column;
  };
  Traces<double> &traces_;
  int width_, per_pass_;
  std::vector<Shape> shapes_;
  std::vector<int> unknowns_;
  std::vector<double> sums_;
  DeviceArray<int> on_device_;
  DeviceArray<double> columns_;
  std::optional<OrderedSum> ordered_sum_;
};

/// Copies what the unit vectors of a side gave at their own nodes, in each part.
void pick(double *picked, Traces<double> &traces, const DeviceArray<std::int8_t> &groups, int chosen,
          int per_pass, int entry, int shift) {
  const int n_passes = traces.length() / per_pass, layer = traces.layer(), n_parts = traces.n_parts();
  const int per_component = n_parts * layer;
  const int first = (entry - entry % n_parts - shift * per_component + per_pass) % per_pass;
  const std::int8_t *group_of = groups.data();
  const double *numbers = traces.numbers().data();
  for_each_index(
      "quadrille: diagonals of faces", static_cast<std::int64_t>(groups.size()) * n_passes,
      KOKKOS_LAMBDA(std::int64_t i) {
        if (const std::int8_t group = group_of[i / n_passes]; group >= 0 && (chosen >> group & 1) != 0)
          for (int part = 0; part < n_parts; ++part)
            picked[i * per_pass + first + part] = numbers[i * per_pass + first + part];
      });
}

} // namespace

void add_diagonal(FaceOperator<double> &faces, GhostedVectorView<double> diagonal, int shift,
                  const std::function<int(int)> &partner) {
  const int n_sides = faces.term().faces->n_sides();
  Traces<double> &traces = faces.traces();
  SlotGroups groups(*faces.term().faces);
  TangledFaces tangled(faces, groups, partner);
  const DeviceArray<std::int8_t> all("groups of slots", groups.of_slots);
  for (const int slot : tangled.first_slots)
    std::fill_n(&groups.of_slots[slot], n_sides, -1);
  const DeviceArray<std::int8_t> plain("groups of slots", groups.of_slots);
  DeviceArray<double> picked("diagonals of faces", traces.numbers().size());
  picked.set_zero();

  const int per_pass = faces.term().physics.n_components * traces.n_parts() * traces.layer();
  for (int part = 0; part < traces.n_parts(); ++part) {
    for (int side = 0; side < n_sides; ++side)
      for (int entry = part; entry < per_pass; entry += traces.n_parts()) {
        const int chosen = (1 << groups.outsides) - (side == 0 ? 1 : 0);
        apply_to_units(faces, all, chosen, entry);
        if (shift < faces.term().physics.n_components)
          pick(picked.data(), traces, plain, chosen, per_pass, entry, shift);
        tangled.take_column(side, entry);
      }
    traces.lift(diagonal, picked.data(), true, 1 + part);
  }
  tangled.add_to(diagonal);
}

} // namespace quadrille
