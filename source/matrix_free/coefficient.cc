#include <quadrille/matrix_free/coefficient.h>

#include <quadrille/base/detail/mixed_precision_array.h>

#include <algorithm>
#include <cmath>

namespace quadrille {

using namespace detail;

namespace {

int get_values_per_cell(const PointSet &points, CoefficientKind kind) {
  return kind == CoefficientKind::per_cell ? 1 : points.get_arrangement().points_per_cell;
}

void require_valid_constant(double constant, bool is_used_in_float) {
  require(std::isfinite(constant), "a coefficient is ", constant, ". Give a finite number.");
  require(!is_used_in_float || fits_float(constant), "the coefficient ", constant,
          " is outside the range of float. Scale the problem, or use double.");
}

} // namespace

struct Coefficient::State {
  CoefficientKind kind = CoefficientKind::constant;
  double constant = 0;
  std::unique_ptr<MixedPrecisionArray> field; ///< Null for a constant.
  std::weak_ptr<const PointSet> points;
  bool is_used_in_float = false;
  std::uint64_t version = 0;
  /// The tokens of all CoefficientBindings.
  std::vector<std::weak_ptr<const PointSet>> bindings;
  std::weak_ptr<const PointSet> geometry_source;
  std::uint64_t geometry_version = 0;

  /// The distinct point sets of the operators that use the field.
  std::vector<std::shared_ptr<const PointSet>> get_bound_point_sets() const {
    std::vector<std::shared_ptr<const PointSet>> sets;
    for (const auto &binding : bindings)
      if (auto set = binding.lock(); set && set->is_current() && std::ranges::find(sets, set) == sets.end())
        sets.push_back(std::move(set));
    return sets;
  }

  void require_current_geometry() const {
    const auto source = geometry_source.lock();
    require(!source || source->get_geometry_version() == geometry_version,
            "stored gradients are from before update_geometry(). Call linearize_at() on the Jacobian, or "
            "update() on the point values, again.");
  }

  void set(CoefficientKind new_kind, MixedPrecisionArray table,
           const std::shared_ptr<const PointSet> &new_points) {
    field = std::make_unique<MixedPrecisionArray>(std::move(table));
    kind = new_kind;
    points = new_points;
  }

  std::shared_ptr<const PointSet> lock_points() const {
    auto locked = points.lock();
    require(locked != nullptr,
            "a coefficient has outlived its space, or is from before reinit(). Tabulate it again.");
    require_current_geometry();
    return locked;
  }
};

Coefficient::Coefficient(double constant) : state_(std::make_shared<State>()) { state_->constant = constant; }

Coefficients Coefficient::tabulate(const std::shared_ptr<const PointSet> &points, CoefficientKind kind,
                                   int count, const CellFunction &function) {
  Coefficients coefficients(count);
  points->get_arrangement().communicator.collectively([&] {
    const PointSet::Arrangement arrangement = points->get_arrangement();
    const int length = get_values_per_cell(*points, kind);
    std::vector<std::vector<double>> tables(count, std::vector<double>(arrangement.cells.size() * length));
    std::vector<double> values(count * length);
    for (int table_index = 0; table_index < static_cast<int>(arrangement.cells.size()); ++table_index) {
      // Padding repeats the cell before it, so that a physics sees no values that it was never given.
      if (arrangement.cells[table_index] >= 0)
        function(arrangement.cells[table_index], values);
      for (int k = 0; k < count; ++k) {
        double *out = &tables[k][get_cell_offset(table_index, length, arrangement.block)];
        for (int q = 0; q < length; ++q) {
          out[q * arrangement.block] = values[k * length + q];
          require(std::isfinite(out[q * arrangement.block]), "tabulate: the function returned ",
                  out[q * arrangement.block],
                  ". It must be finite on every cell and at every quadrature point.");
        }
      }
    }
    for (int k = 0; k < count; ++k)
      coefficients[k].state_->set(kind, MixedPrecisionArray("coefficient", std::exchange(tables[k], {})),
                                  points);
  });
  return coefficients;
}

Coefficients Coefficient::make_zeros(const std::shared_ptr<const PointSet> &points, int count,
                                     CoefficientKind kind) {
  Coefficients coefficients(count);
  points->get_arrangement().communicator.collectively([&] {
    for (Coefficient &c : coefficients)
      c.state_->set(kind,
                    MixedPrecisionArray("coefficient", points->get_arrangement().cells.size() *
                                                           get_values_per_cell(*points, kind)),
                    points);
  });
  return coefficients;
}

void Coefficient::require_rebindable(const Coefficient &other) const {
  if (state_ == other.state_)
    return;
  // A table of another space cannot be intended for an existing operator.
  for (const auto &bound_points : state_->get_bound_point_sets())
    require(other.get_kind() != CoefficientKind::constant && other.state_->points.lock() != bound_points,
            "operator= on a Coefficient that an operator uses would not reach that operator. Call assign() "
            "to change its values, or declare a new Coefficient for another operator.");
}

Coefficient &Coefficient::operator=(const Coefficient &other) {
  if (this != &other) {
    require_rebindable(other);
    state_ = other.state_;
  }
  return *this;
}

Coefficients &Coefficients::operator=(const Coefficients &other) {
  for (std::size_t k = 0; k < std::min(size(), other.size()); ++k)
    (*this)[k].require_rebindable(other[k]);
  vector::operator=(other);
  return *this;
}

detail::CoefficientBinding::CoefficientBinding(std::shared_ptr<const PointSet> points,
                                               const std::vector<Coefficient> &coefficients) {
  // The token points to the point set, but has a reference count of its own.
  const auto owner = std::make_shared<std::shared_ptr<const PointSet>>(std::move(points));
  token_ = {owner, owner->get()};
  for (const Coefficient &coefficient : coefficients) {
    auto &bindings = coefficient.state_->bindings;
    std::erase_if(bindings, [](const auto &binding) { return binding.expired(); });
    bindings.emplace_back(token_);
  }
}

void Coefficient::assign(const Coefficient &other) {
  State &to = *state_;
  const State &from = *other.state_;
  if (&to == &from)
    return;
  if (from.kind == CoefficientKind::constant) {
    // The constant may be invalid on one rank only. A field that no operator uses is checked by get_table().
    for (const auto &bound_points : to.get_bound_point_sets())
      bound_points->get_arrangement().communicator.collectively(
          [&] { require_valid_constant(from.constant, to.is_used_in_float); });
    to.kind = from.kind;
    to.constant = from.constant;
    to.field.reset();
    to.geometry_source.reset();
    mark_modified();
    return;
  }
  const auto points = from.lock_points();
  require(to.points.expired() || to.points.lock() == points,
          "assign: the coefficients come from different spaces. Tabulate the new one on the same space.");
  std::unique_ptr<MixedPrecisionArray> resized;
  points->get_arrangement().communicator.collectively([&] {
    if (to.is_used_in_float)
      from.field->require_float_range();
    if (!to.field || to.field->size() != from.field->size())
      resized = std::make_unique<MixedPrecisionArray>("coefficient", from.field->size());
    if (resized && to.is_used_in_float)
      resized->data<float>();
  });
  if (resized)
    to.field = std::move(resized);
  to.kind = from.kind;
  to.points = points;
  to.geometry_source.reset();
  copy_on_device(const_cast<double *>(to.field->data<double>()), from.field->data<double>(),
                 from.field->size());
  mark_modified();
}

CoefficientKind Coefficient::get_kind() const { return state_->kind; }

std::uint64_t Coefficient::get_version() const { return state_->version; }

std::vector<double> Coefficient::to_host() const {
  if (get_kind() == CoefficientKind::constant)
    return {state_->constant};
  const auto points = state_->lock_points();
  const PointSet::Arrangement arrangement = points->get_arrangement();
  const std::size_t length = get_values_per_cell(*points, get_kind());
  const std::vector<double> table = state_->field->to_host();
  std::vector<double> values(arrangement.n_cells * length);
  for (int table_index = 0; table_index < static_cast<int>(arrangement.cells.size()); ++table_index)
    for (std::size_t q = 0; q < length && arrangement.cells[table_index] >= 0; ++q)
      values[arrangement.cells[table_index] * length + q] =
          table[get_cell_offset(table_index, static_cast<int>(length), arrangement.block) +
                q * arrangement.block];
  return values;
}

template <typename Number>
CoefficientTable<Number> Coefficient::get_table(const PointSet &points) const {
  State &state = *state_;
  CoefficientTable<Number> table{state.kind, static_cast<Number>(state.constant), nullptr};
  if (state.kind != CoefficientKind::constant) {
    require(state.points.lock().get() == &points,
            "a coefficient comes from another space or set of faces, or "
            "from before reinit(). Tabulate it again where it is used.");
    state.require_current_geometry();
    table.values = const_cast<Number *>(state.field->data<Number>());
  } else {
    require_valid_constant(state.constant, std::is_same_v<Number, float>);
  }
  state.is_used_in_float |= std::is_same_v<Number, float>;
  return table;
}

void Coefficient::mark_modified() const {
  ++state_->version;
  if (state_->field)
    state_->field->refresh();
}

void Coefficient::set_geometry_source(const std::shared_ptr<const PointSet> &source) const {
  state_->geometry_source = source;
  state_->geometry_version = source->get_geometry_version();
}

void assign(std::vector<Coefficient> &to, const std::vector<Coefficient> &from) {
  require(to.size() == from.size(), "assign: ", from.size(), " coefficients cannot replace ", to.size(), ".");
  for (std::size_t k = 0; k < to.size(); ++k)
    to[k].assign(from[k]);
}

template CoefficientTable<float> Coefficient::get_table(const PointSet &) const;
template CoefficientTable<double> Coefficient::get_table(const PointSet &) const;

} // namespace quadrille
