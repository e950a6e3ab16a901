#include <quadrille/solvers/jacobi.h>

#include <quadrille/blas/kernels.h>

namespace quadrille {
namespace {

/// Inverts an entry and returns -1; or, if it has no inverse, keeps it and returns its index.
struct Invert {
  template <typename Number>
  QUADRILLE_FUNCTION blas::Largest<std::int64_t> operator()(std::int64_t index, Number &d) const {
    const Number inverse = 1 / d;
    const bool is_invertible = std::isfinite(inverse) && inverse != 0;
    d = is_invertible ? inverse : d;
    return {{is_invertible ? -1 : index}};
  }
};

template <typename Number>
struct ReadDiagonal {
  PatternView pattern;
  const Number *values;
  QUADRILLE_FUNCTION void operator()(std::int64_t row, Number &d) const {
    const int slot = pattern.find_value_index(row, row);
    d = slot >= 0 ? values[slot] : 0;
  }
};

} // namespace

template <typename Number>
Vector<Number> extract_diagonal(const SparseMatrix<Number> &matrix) {
  require(matrix.pattern()->is_square(),
          "extract_diagonal: the matrix must be square, and its row and column partitions must match.");
  Vector<Number> diagonal;
  matrix.pattern()->get_communicator().collectively([&] { matrix.initialize_range_vector(diagonal); });
  blas::transform("quadrille: diagonal of a matrix", nullptr,
                  ReadDiagonal<Number>{matrix.pattern()->view(), matrix.get_values()},
                  blas::Indices{diagonal.layout()->get_first_owned()}, blas::writes(diagonal));
  return diagonal;
}

template <typename Number>
Jacobi<Number>::Jacobi(Vector<Number> diagonal) : inverse_(std::move(diagonal)) {
  blas::Workspace workspace;
  const GlobalIndex row = blas::reduce("quadrille: invert diagonal", workspace, Invert{},
                                       blas::Indices{layout()->get_first_owned()}, blas::updates(inverse_))
                              .part[0];
  if (row >= 0)
    layout()->get_communicator().collectively([&] {
      if (inverse_.locally_owned_elements().is_element(row))
        fail("the diagonal entry of row ", row, " is ", std::as_const(inverse_)(row),
             ", which has no inverse. Check the coefficients there, or constrain the DoF.");
    });
}

template <typename Number>
void Jacobi<Number>::refresh() const {
  if (tracker_)
    tracker_->refresh("Jacobi", [&](const detail::OperatorDescriptor &descriptor) {
      inverse_ = Jacobi(descriptor.make_operator<Number>().diagonal()).get_inverse_diagonal();
    });
}

template Vector<float> extract_diagonal(const SparseMatrix<float> &);
template Vector<double> extract_diagonal(const SparseMatrix<double> &);
template class Jacobi<float>;
template class Jacobi<double>;

} // namespace quadrille
