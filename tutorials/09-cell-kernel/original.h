// The operator to port, as one writes it for deal.II's MatrixFree.
#pragma once

#include "subgrid_viscosity.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/matrix_free/fe_evaluation.h>
#include <deal.II/matrix_free/matrix_free.h>

class OriginalOperator {
public:
  using value_type = double;
  using Vector = dealii::LinearAlgebra::distributed::Vector<double>;

  OriginalOperator(const dealii::Mapping<2> &mapping, const dealii::DoFHandler<2> &dofs,
                   const dealii::AffineConstraints<double> &constraints, double nu)
      : nu_(nu) {
    data_.reinit(mapping, dofs, constraints, dealii::QGauss<1>(3));
  }

  void initialize_dof_vector(Vector &vector) const { data_.initialize_dof_vector(vector); }
  void vmult(Vector &dst, const Vector &src) const {
    data_.cell_loop(&OriginalOperator::apply_on_cells, this, dst, src, true);
  }

private:
  void apply_on_cells(const dealii::MatrixFree<2> &data, Vector &dst, const Vector &src,
                      const std::pair<unsigned, unsigned> &range) const {
    dealii::FEEvaluation<2, 2> phi(data);
    for (unsigned cell = range.first; cell < range.second; ++cell) {
      phi.reinit(cell);
      phi.read_dof_values(src);
      apply_kappa<false>(phi.begin_dof_values());
      phi.evaluate(dealii::EvaluationFlags::gradients);
      for (unsigned q = 0; q < phi.n_q_points; ++q)
        phi.submit_gradient(nu_ * phi.get_gradient(q), q);
      phi.integrate(dealii::EvaluationFlags::gradients);
      apply_kappa<true>(phi.begin_dof_values());
      phi.distribute_local_to_global(dst);
    }
  }

  template <bool transposed>
  static void apply_kappa(dealii::VectorizedArray<double> *dof_values) {
    std::array<dealii::VectorizedArray<double>, 9> old_values;
    std::copy_n(dof_values, 9, old_values.begin());
    for (int n = 0; n < 9; ++n)
      for (int m = 0; m < 9; ++m)
        dof_values[n] -= (transposed ? evaluate_hat(n, m) : evaluate_hat(m, n)) * old_values[m];
  }

  dealii::MatrixFree<2> data_;
  double nu_;
};
