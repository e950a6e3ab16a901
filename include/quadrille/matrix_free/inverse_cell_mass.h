// The inverse mass matrix of a discontinuous space, cell by cell.
#pragma once

#include <quadrille/matrix_free/execution/operator_tracker.h>

namespace quadrille {

/// With as many points as nodes, a cell's mass matrix is Bᵀ W B with a square B, whose inverse is applied by
/// sum factorisation. Those are the space's own points if it has that many, and else Gauss points, with the
/// weights that keep the integral of each shape function. So a scheme conserves what the space integrates.
class InverseCellMass : public ForeignVectorSupport<InverseCellMass, double> {
  using Base = ForeignVectorSupport<InverseCellMass, double>;

public:
  using Base::Tvmult, Base::vmult;

  /// Collective, as is all that follows. The first use after a change of the geometry or of `density`
  /// recomputes the weights.
  InverseCellMass(std::shared_ptr<const CellSpace> space, const std::vector<double> &gauss_points,
                  const Coefficient &density);

  /// The two may be the same.
  void vmult(Vector<double> &dst, const Vector<double> &src) const;
  void Tvmult(Vector<double> &dst, const Vector<double> &src) const { vmult(dst, src); }

  /// With k = M⁻¹ r: sets next = u + a k and then u = u + b k, in the same pass. `next` may be r, or null.
  void stage(Vector<double> &u, Vector<double> *next, double a, double b, const Vector<double> &r) const;

  const std::shared_ptr<const Layout> &layout() const { return space_->layout(); }

  struct Update;

private:
  void compute_weights() const;
  void refresh(const char *action) const;
  void run(const double *src, const Update &update) const;

  std::shared_ptr<const CellSpace> space_;
  /// Its one coefficient is the density.
  mutable detail::OperatorTracker tracker_;
  std::vector<double> packed_;
  mutable DeviceArray<double> inverse_weights_;
  DeviceArray<double> zero_{"zero", std::vector<double>(1)};
};

} // namespace quadrille
