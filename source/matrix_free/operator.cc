#include <quadrille/matrix_free/operator.h>

#include <quadrille/blas/detail/random_probes.h>
#include <quadrille/matrix_free/form/built_in.h>

#include <algorithm>

namespace quadrille {

using namespace detail;

template <typename Number>
Operator<Number>::Operator(OperatorDescriptor descriptor)
    : descriptor_(std::move(descriptor)), binding_(get_space(), get_coefficients()) {
  const std::vector<FaceTerm> terms = std::exchange(descriptor_.terms, {});
  BoundPhysics &physics = descriptor_.physics;
  physics.require_compatible<Number>(get_coefficients().size(), get_space()->n_components());
  get_space()->get_communicator().collectively([&] {
    pipeline_ = std::make_unique<Pipeline<Number>>(*get_space(), physics.is_form);
    make_arguments(); // Checks the coefficients, and makes the float copies.
  });
  // A linear physics without a diagonal kernel is a cell functor, whose types do not show its linearity.
  if (physics.linear && physics.is_form && physics.diagonal == nullptr)
    physics.linear = !(detail::measure_nonlinearity(get_unconstrained_action(false), layout()) >
                       detail::probe_tolerance<Number>);
  for (const FaceTerm &term : terms)
    *this += term;
}

template <typename Number>
Operator<Number> &Operator<Number>::operator+=(const FaceTerm &term) {
  get_space()->require_current("+=");
  require(term.faces->get_space() == get_space(), "the faces of ", term.physics.name,
          " come from another space, or from before reinit(). Take them from the operator's space.");
  require(term.physics.is_form, term.physics.name, " has no test function. Use make_functional().");
  faces_.emplace_back(term);
  descriptor_.terms.push_back(term);
  return *this;
}

template <typename Number>
template <typename Predicate>
bool Operator<Number>::holds_for_all_parts(const Predicate &predicate) const {
  return predicate(get_physics()) && std::ranges::all_of(get_terms(), predicate, &FaceTerm::physics);
}

template <typename Number>
ApplyFunction<Number> Operator<Number>::get_unconstrained_action(bool transposed) const {
  return [this, transposed](Vector<Number> &dst, const Vector<Number> &src) {
    RunOptions options;
    options.dst = (dst = 0).data();
    options.src = src.data();
    options.is_zeroed = options.reads = true;
    options.identity = false;
    run_cells_and_faces(options, transposed);
  };
}

template <typename Number>
double Operator<Number>::measure_transpose_error(CachedError &cache, bool is_proved, bool transposed) const {
  if (const std::uint64_t version = descriptor_.get_version(); cache.version != version) {
    // A proof depends on the constants in the physics, which may differ between ranks.
    const bool needs_measurement = layout()->get_communicator().max(is_proved ? 0 : 1) != 0;
    cache = {version, needs_measurement
                          ? detail::measure_transpose_error(get_unconstrained_action(false),
                                                            get_unconstrained_action(transposed), layout())
                          : 0};
  }
  return cache.value;
}

template <typename Number>
double Operator<Number>::measure_asymmetry() const {
  get_space()->require_current("measure_asymmetry");
  require_linear("measure_asymmetry");
  return measure_transpose_error(
      asymmetry_, holds_for_all_parts([](const BoundPhysics &part) { return part.symmetry_proved; }), false);
}

template <typename Number>
void Operator<Number>::require_transpose(const char *action) const {
  require(get_physics().template get_kernel<Number>(true) != nullptr, action, ": the cell functor ",
          get_physics().name,
          " is not known to be symmetric. If it is, declare `static constexpr bool symmetric = true` in "
          "it; if not, write its transpose as a second one.");
  const auto has_proved_transpose = [](const BoundPhysics &part) {
    return !part.symmetric || part.symmetry_proved;
  };
  const double error =
      measure_transpose_error(transpose_error_, holds_for_all_parts(has_proved_transpose), true);
  if (error > detail::probe_tolerance<Number>) {
    std::string names = has_proved_transpose(get_physics()) ? "" : get_physics().name;
    for (const FaceTerm &term : get_terms())
      if (!has_proved_transpose(term.physics))
        names += (names.empty() ? "" : " or ") + term.physics.name;
    fail(action, ": ", names,
         " is declared symmetric, but with the present coefficients the operator differs "
         "from its transpose by about ",
         error, " of its norm. Remove `symmetric` from the physics.");
  }
}

template <typename Number>
int Operator<Number>::n_coupled_components() const {
  int count = get_physics().n_components;
  for (const FaceTerm &term : get_terms())
    count = std::max(count, term.physics.n_components);
  return count;
}

template <typename Number>
LaunchArguments<Number> Operator<Number>::make_arguments() const {
  LaunchArguments<Number> arguments = get_space()->get_only_group().template make_arguments<Number>();
  get_physics().set_arguments(arguments, get_coefficients(), *get_space());
  return arguments;
}

template <typename Number>
void Operator<Number>::run_cells_and_faces(RunOptions options, bool transposed) const {
  // An invalid coefficient is rejected before anything is written or sent.
  GroupLaunch<Number> cells{make_arguments(), get_physics().template get_kernel<Number>(transposed)};
  for (FaceOperator<Number> &faces : faces_)
    faces.make_arguments();

  // A space with interior terms has no ghost or constrained DoFs. Their messages overlap with the cells. On
  // one rank the first of them runs before the cells and overwrites the result, which saves the pass that
  // zeroes it.
  struct {
    const FaceOperator<Number> *finished;
    bool transposed;
  } state{nullptr, transposed};
  for (FaceOperator<Number> &faces : faces_)
    if (faces.is_interior()) {
      faces.start_apply({options.src});
      if (!options.add && get_space()->get_communicator().size() == 1) {
        faces.finish_apply({options.dst}, false, transposed);
        state.finished = &faces;
        options.add = true;
      }
    }
  if (!faces_.empty())
    options.apply_faces = [this, &state](GhostedVectorView<const Number> src, GhostedVectorView<Number> dst) {
      for (FaceOperator<Number> &faces : faces_) {
        if (!faces.is_interior())
          faces.start_apply(src);
        if (&faces != state.finished)
          faces.finish_apply(dst, true, state.transposed);
      }
    };
  pipeline_->run(options, std::span(&cells, 1));
  get_physics().mark_modified(get_coefficients());
}

template <typename Number>
void Operator<Number>::apply(const char *action, Vector<Number> &dst, const Vector<Number> &src,
                             Mode mode) const {
  require(get_physics().is_form, action, ": ", get_physics().name,
          " has no test function. Use make_functional().");
  const bool transposes = mode == Mode::transposed || mode == Mode::transposed_add;
  if (mode != Mode::residual)
    require_linear(action);
  get_space()->require_layout(action, "src", *src.layout());
  get_space()->require_layout(action, "dst", *dst.layout());
  detail::require_no_overlap(action, dst, src);
  if (transposes)
    require_transpose(action);

  RunOptions options;
  options.dst = dst.data();
  options.add = mode == Mode::add || mode == Mode::transposed_add;
  options.is_zeroed = mode == Mode::into_zeros;
  options.reads = true;
  options.identity = !options.is_zeroed && mode != Mode::residual;
  options.inhomogeneity_factor = mode == Mode::residual ? 1 : 0;
  options.src = src.data();
  run_cells_and_faces(options, transposes);
}

template <typename Number>
void Operator<Number>::require_linear(const char *action) const {
  holds_for_all_parts([&](const BoundPhysics &part) {
    require(part.written == 0, action, ": ", part.name,
            " is not linear, because it changes a coefficient. Evaluate it with residual(), and give solvers "
            "the operator from make_jacobian().");
    require(!part.affine, action, ": ", part.name,
            " is not linear but affine: it has a term that does not depend on the unknown. Move that term to "
            "right_hand_side() or make_load(); or evaluate it with residual(), and give solvers the operator "
            "from make_jacobian().");
    require(part.linear, action, ": ", part.name,
            " is not linear in the unknown. Evaluate it with residual(), and give solvers the operator from "
            "make_jacobian(), which takes a point-wise physics that is declared `nonlinear`.");
    return true;
  });
}

template <typename Number>
void Operator<Number>::require_diagonal(const char *action) const {
  require_linear(action);
  require(get_physics().diagonal != nullptr, action, ": ", get_physics().name,
          " is no point-wise bilinear form. For a cell functor, take the diagonal of assemble<Csr>().");
}

template <typename Number>
Vector<Number> Operator<Number>::diagonal() const {
  Vector<Number> result;
  get_space()->get_communicator().collectively([&] { result.reinit(get_space()->layout(), true); });
  compute_diagonal(result);
  return result;
}

template <typename Number>
void Operator<Number>::compute_diagonal(Vector<Number> &diagonal) const {
  get_space()->require_layout("diagonal", "the vector", *diagonal.layout());
  require_diagonal("diagonal");
  if constexpr (std::is_same_v<Number, double>) {
    if (!constrained_diagonal_)
      constrained_diagonal_ = get_space()->get_communicator().collectively(
          [&] { return std::make_unique<ConstrainedDiagonal>(get_diagonal_tables(*get_space())); });
    constrained_diagonal_->compute(diagonal.data(), *pipeline_, make_arguments(), get_physics().apply,
                                   get_physics().diagonal);
    if (!faces_.empty())
      pipeline_->add(diagonal.data(), [&](GhostedVectorView<double> entries) {
        get_space()->get_communicator().collectively([&] {
          for (FaceOperator<double> &faces : faces_)
            add_face_diagonal(faces, entries);
        });
      });
    get_space()->get_buffer().set_constrained(diagonal.data(), 1.);
  } else {
    diagonal = copy<double>().diagonal();
  }
}

template <typename Number>
Vector<Number> Operator<Number>::right_hand_side(const std::vector<Coefficient> &loads) const {
  const int n_components = get_space()->n_components();
  get_space()->require_current("right_hand_side");
  require(loads.size() == 1 || static_cast<int>(loads.size()) == n_components, "right_hand_side: got ",
          loads.size(), " loads for ", n_components, " components. Pass one for all, or one for each.");
  Vector<Number> b;
  if constexpr (std::is_same_v<Number, double>) {
    const CellKernel<double> load =
        get_physics().load ? get_physics().load : bind_physics(*get_space(), Load{}).apply;
    std::vector<CoefficientTable<double>> tables;
    const Communicator &communicator = get_space()->get_communicator();
    const bool is_inhomogeneous =
        communicator.max(get_space()->get_constraints().is_inhomogeneous() ? 1 : 0) > 0;
    if (is_inhomogeneous)
      require_linear("right_hand_side");
    Vector<double> zero;
    communicator.collectively([&] {
      tables.reserve(loads.size());
      for (const Coefficient &f : loads)
        tables.push_back(f.get_table<double>(*get_space()));
      b.reinit(get_space()->layout());
      if (is_inhomogeneous)
        zero.reinit(get_space()->layout());
    });

    RunOptions options;
    options.dst = b.data();
    const CellKernel<double> load_components = [&](LaunchArguments<double> arguments) {
      for (arguments.first_component = 0; arguments.first_component < n_components;
           ++arguments.first_component) {
        arguments.coefficients[0] = tables[arguments.first_component % tables.size()];
        load(arguments);
      }
    };
    pipeline_->run(options,
                   {get_space()->get_only_group().template make_arguments<double>(), load_components});
    if (is_inhomogeneous) {
      options.add = options.reads = true;
      options.src = zero.data();
      options.inhomogeneity_factor = -1;
      run_cells_and_faces(options, false);
    }
  } else {
    b = copy<double>().right_hand_side(loads);
  }
  return b;
}

template class Operator<float>;
template class Operator<double>;

} // namespace quadrille
