#include <quadrille/matrix_free/rectangular_operator.h>

#include <quadrille/blas/detail/vector_checks.h>

namespace quadrille {

using namespace detail;

template <typename Number>
RectangularOperator<Number>::Workspace::Workspace(const CellSpace &test, const CellSpace &trial)
    : tables(test, trial), test_pipeline(test, false), trial_pipeline(trial, false),
      cell_results("cell results", tables.n_cell_results()) {}

template <typename Number>
RectangularOperator<Number>::RectangularOperator(std::shared_ptr<const CellSpace> test,
                                                 std::shared_ptr<const CellSpace> trial, BoundPhysics physics,
                                                 std::vector<Coefficient> coefficients)
    : test_(std::move(test)), trial_(std::move(trial)),
      integration_space_(&get_integration_space(*test_, *trial_) == test_.get() ? test_ : trial_),
      physics_(std::move(physics)), coefficients_(std::move(coefficients)),
      binding_(integration_space_, coefficients_) {
  require(physics_.n_test_components == test_->n_components(), "make_rectangular_operator: ", physics_.name,
          " has ", physics_.n_test_components, " test components, and the test space has ",
          test_->n_components(), ". Pass the test space first, and then the trial space.");
  test_->get_communicator().collectively([&] {
    require(physics_.linear, "make_rectangular_operator: ", physics_.name,
            " is not linear in the trial function. Use make_operator() on one space with all components.");
    physics_.require_compatible<Number>(coefficients_.size(), trial_->n_components());
    workspace_ = std::make_unique<Workspace>(*test_, *trial_);
    make_arguments(false); // Checks the coefficients, and makes the float copies.
  });
}

template <typename Number>
LaunchArguments<Number> RectangularOperator<Number>::make_arguments(bool transposed) const {
  LaunchArguments<Number> arguments = integration_space_->get_only_group().template make_arguments<Number>();
  physics_.set_arguments(arguments, coefficients_, *integration_space_);
  workspace_->tables.set_arguments(arguments, transposed);
  return arguments;
}

template <typename Number>
void RectangularOperator<Number>::apply(const char *action, Vector<Number> &dst, const Vector<Number> &src,
                                        Mode mode) const {
  (mode.transposed ? test_ : trial_)->require_layout(action, "src", *src.layout());
  (mode.transposed ? trial_ : test_)->require_layout(action, "dst", *dst.layout());
  require_no_overlap(action, dst, src);
  GroupLaunch<Number> launch{make_arguments(mode.transposed), physics_.get_kernel<Number>(mode.transposed)};

  Workspace &workspace = *workspace_;
  Pipeline<Number> &input = mode.transposed ? workspace.test_pipeline : workspace.trial_pipeline;
  Pipeline<Number> &output = mode.transposed ? workspace.trial_pipeline : workspace.test_pipeline;
  if (!mode.add)
    zero_on_device(dst.data(), dst.locally_owned_size());
  launch.arguments.src = input.read(src.data(), mode.inhomogeneous ? 1 : 0);
  const auto scatter = [&](GhostedVectorView<Number> entries) {
    workspace.tables.launch(launch, mode.transposed, entries, workspace.cell_results.data());
  };
  output.add(dst.data(), std::cref(scatter));
}

template class RectangularOperator<float>;
template class RectangularOperator<double>;

} // namespace quadrille
