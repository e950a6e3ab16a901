#include <quadrille/sparse/compare.h>

#include <array>
#include <cmath>
#include <limits>
#include <ostream>

namespace quadrille::detail {
namespace {

// The squares of doubles need more range than a double has.
template <std::size_t n>
void sum_over_ranks(const Communicator &communicator, std::array<long double, n> &sums) {
  if (communicator.size() > 1)
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), n, MPI_LONG_DOUBLE, MPI_SUM, communicator.handle());
}

// Returns |a - b| / |b|: 0 if a = b, even if both are zero, and not finite if an entry is not.
double compute_relative_difference(const Communicator &communicator, const ComplexHostVector &a,
                                   const ComplexHostVector &b) {
  std::array<long double, 2> squares{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    squares[0] += std::norm(std::complex<long double>(a[i] - b[i]));
    squares[1] += std::norm(std::complex<long double>(b[i]));
  }
  sum_over_ranks(communicator, squares);
  return squares[0] == 0 ? 0 : static_cast<double>(std::sqrt(squares[0] / squares[1]));
}

double compute_asymmetry(const HostOperator &host_operator, const std::vector<double> &x,
                         const ComplexHostVector &ax, const std::vector<double> &y) {
  if (!host_operator.rows->has_same_partition(*host_operator.columns))
    return 1;
  const ComplexHostVector ay = host_operator.apply(y);
  std::array<long double, 4> sums{};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::complex<double> term = y[i] * ax[i] - x[i] * ay[i];
    sums[0] += term.real();
    sums[1] += term.imag();
    sums[2] += std::norm(std::complex<long double>(ax[i]));
    sums[3] += std::norm(std::complex<long double>(ay[i]));
  }
  sum_over_ranks(host_operator.rows->get_communicator(), sums);
  const long double difference = std::hypot(sums[0], sums[1]);
  return difference == 0 ? 0 : static_cast<double>(difference / (std::sqrt(sums[2]) + std::sqrt(sums[3])));
}

// Returns the lists of all ranks on every rank.
template <typename T>
std::vector<std::vector<T>> all_gather(const Communicator &communicator, const std::vector<T> &list) {
  return communicator.all_to_all(std::vector<std::vector<T>>(communicator.size(), list));
}

struct RowDifference {
  double difference = -1;
  GlobalIndex index = -1;
  std::complex<double> a, b;
};

RowDifference find_worst_row(const Layout &rows, const ComplexHostVector &ax, const ComplexHostVector &bx) {
  RowDifference worst;
  for (std::size_t i = 0; i < ax.size(); ++i) {
    const double distance = std::abs(ax[i] - bx[i]);
    const double difference = std::isnan(distance) ? std::numeric_limits<double>::infinity() : distance;
    if (difference > worst.difference)
      worst = {difference, rows.get_first_owned() + static_cast<GlobalIndex>(i), ax[i], bx[i]};
  }
  const auto candidates = all_gather<RowDifference>(rows.get_communicator(), {worst});
  worst = {};
  for (const auto &candidate : candidates)
    if (candidate[0].difference > worst.difference)
      worst = candidate[0];
  return worst;
}

} // namespace

Comparison compare(const HostOperator &a, const HostOperator &b) {
  const Layout &rows = *a.rows;
  require(rows.size() == b.rows->size() && a.columns->size() == b.columns->size(), "compare: A is ",
          rows.size(), " x ", a.columns->size(), " but B is ", b.rows->size(), " x ", b.columns->size(), ".");
  require(rows.has_same_partition(*b.rows) && a.columns->has_same_partition(*b.columns),
          "compare: A and B have different partitions. Build both with one partition.");
  std::vector<double> x = make_probe_values(*a.columns, 0), y = make_probe_values(*a.columns, 1);
  for (const HostOperator *host_operator : {&a, &b})
    for (const int i : host_operator->constrained)
      x[i] = y[i] = 0;
  const ComplexHostVector ax = a.apply(x), bx = b.apply(x);
  const RowDifference worst = find_worst_row(rows, ax, bx);

  std::string location;
  if (const auto &describe_row = a.describe_row ? a.describe_row : b.describe_row;
      describe_row && worst.index >= 0) {
    const int owner = rows.get_owner(worst.index);
    if (owner == rows.get_communicator().rank())
      location = describe_row(worst.index);
    const auto text = all_gather<char>(rows.get_communicator(), {location.begin(), location.end()})[owner];
    location.assign(text.begin(), text.end());
  }
  return {compute_relative_difference(rows.get_communicator(), ax, bx),
          compute_asymmetry(a, x, ax, y),
          compute_asymmetry(b, x, bx, y),
          worst.index,
          worst.a,
          worst.b,
          location};
}

} // namespace quadrille::detail

namespace quadrille {

std::ostream &operator<<(std::ostream &out, const Comparison &c) {
  out << "relative difference " << c.relative_difference << "; asymmetry " << c.asymmetry_a << " and "
      << c.asymmetry_b;
  if (c.worst_row < 0)
    return out << '\n';
  out << "; worst row " << c.worst_row << ": ";
  if (c.worst_a.imag() == 0 && c.worst_b.imag() == 0)
    out << c.worst_a.real() << " against " << c.worst_b.real();
  else
    out << c.worst_a << " against " << c.worst_b;
  return out << (c.worst_location.empty() ? "" : ", ") << c.worst_location << '\n';
}

} // namespace quadrille
