#include <quadrille/blas/vector.h>

#include "reduction_functors.h"

#include <quadrille/blas/kernels.h>

namespace quadrille {
using blas::reads;
using blas::Uniform;
using blas::updates;

namespace {
const std::shared_ptr<const Layout> &get_empty_layout() {
  static const auto layout = std::make_shared<const Layout>();
  return layout;
}

std::size_t get_local_size(const std::shared_ptr<const Layout> &layout) {
  require(layout != nullptr, "a vector's layout cannot be null.");
  return layout->n_owned() + layout->n_ghosts();
}

struct EntryTerm {
  template <typename N>
  QUADRILLE_FUNCTION auto operator()(const N &x) const {
    return detail::vector_kernels::to_sums(x);
  }
};

template <typename Total>
struct ModulusTerm {
  template <typename N>
  QUADRILLE_FUNCTION Total operator()(const N &x) const {
    return {{detail::vector_kernels::modulus(x)}};
  }
};
} // namespace

template <typename T>
Vector<T>::Vector() : layout_(get_empty_layout()) {}

template <typename T>
Vector<T>::Vector(std::size_t size) {
  reinit(size);
}

template <typename T>
Vector<T>::Vector(std::shared_ptr<const Layout> layout) {
  reinit(std::move(layout));
}

template <typename T>
Vector<T>::Vector(const Vector &other) {
  reinit(other, other.layout_->n_ghosts() == 0);
  blas_.copy(other, *this);
}

template <typename T>
Vector<T>::Vector(Vector &&other) noexcept : Vector() {
  swap_storage(other);
}

template <typename T>
Vector<T>::~Vector() = default;

template <typename T>
Vector<T> Vector<T>::wrap(blas::Span<T> entries) {
  return wrap(entries, std::make_shared<const Layout>(entries.size()));
}

template <typename T>
Vector<T> Vector<T>::wrap(blas::Span<T> entries, const std::shared_ptr<const Layout> &layout) {
  const std::size_t n = get_local_size(layout);
  layout->get_communicator().collectively([&] {
    require(entries.size() == n, "wrap: the memory holds ", entries.size(), " entries, but the layout has ",
            n, " with its ghosts.");
  });
  Vector vector;
  vector.layout_ = layout;
  vector.local_ = {entries.data(), n};
  return vector;
}

template <typename T>
Vector<T> &Vector<T>::operator=(const Vector &other) {
  if (this != &other)
    operator= <T>(other);
  return *this;
}

template <typename T>
template <typename U>
Vector<T> &Vector<T>::operator=(const Vector<U> &other) {
  if (!layout_->has_same_partition(*other.layout()))
    reinit(other, other.layout()->n_ghosts() == 0);
  blas_.copy(blas::Span(other), *this);
  return *this;
}

template <typename T>
Vector<T> &Vector<T>::operator=(Vector &&other) noexcept {
  Vector(std::move(other)).swap_storage(*this);
  return *this;
}

template <typename T>
Vector<T> &Vector<T>::operator=(T value) {
  if (value == T(0)) {
    blas_.fill(value, local_);
  } else {
    blas_.fill(value, *this);
    zero_on_device(data() + locally_owned_size(), layout_->n_ghosts());
  }
  return *this;
}

template <typename T>
void Vector<T>::reinit(std::shared_ptr<const Layout> layout, bool omit_zeroing) {
  if (const std::size_t n = get_local_size(layout); n != local_.size()) {
    require(!is_wrapper(), "a vector that wraps ", local_.size(), " entries cannot hold ", n,
            ". Use one that owns its memory.");
    storage_ = DeviceArray<T>("vector", n);
    local_ = storage_;
    blas_.workspace().release();
  }
  layout_ = std::move(layout);
  if (!omit_zeroing)
    *this = T(0);
}

template <typename T>
void Vector<T>::reinit(std::size_t size, bool omit_zeroing) {
  reinit(std::make_shared<const Layout>(size), omit_zeroing);
}

template <typename T>
void Vector<T>::swap_storage(Vector &other) noexcept {
  layout_.swap(other.layout_);
  storage_.swap(other.storage_);
  std::swap(local_, other.local_);
}

template <typename T>
void Vector<T>::swap(Vector &other) {
  if (!is_wrapper() && !other.is_wrapper())
    return swap_storage(other);
  blas_.swap(local_, other.local_);
  layout_.swap(other.layout_);
}

template <typename T>
std::vector<T> Vector<T>::to_host() const {
  std::vector<T> owned(locally_owned_size());
  download(owned.data(), data(), owned.size());
  return owned;
}

template <typename T>
void Vector<T>::from_host(const std::vector<T> &owned) {
  layout_->get_communicator().collectively([&] {
    require(owned.size() == locally_owned_size(), "from_host: there are ", owned.size(), " values for ",
            locally_owned_size(), " owned entries. Call reinit() first.");
  });
  upload(data(), owned.data(), owned.size());
}

template <typename T>
Vector<T> &Vector<T>::operator*=(T a) {
  blas_.scal(a, *this);
  return *this;
}

template <typename T>
Vector<T> &Vector<T>::operator/=(T a) {
  return *this *= T(1) / a;
}

template <typename T>
Vector<T> &Vector<T>::operator+=(const Vector &x) {
  add(1, x);
  return *this;
}

template <typename T>
Vector<T> &Vector<T>::operator-=(const Vector &x) {
  add(-1, x);
  return *this;
}

template <typename T>
void Vector<T>::add(T a) {
  blas::transform("add", nullptr, detail::vector_kernels::Shift(), Uniform<T>(a), updates(*this));
}

template <typename T>
void Vector<T>::add(T a, const Vector &x) {
  blas_.axpy(a, x, *this);
}

template <typename T>
void Vector<T>::add(T a, const Vector &x, T b, const Vector &y) {
  blas::transform("add", nullptr, detail::vector_kernels::Axpy(), Uniform<T>(a), reads(x), Uniform<T>(b),
                  reads(y), updates(*this));
}

template <typename T>
void Vector<T>::sadd(T s, const Vector &x) {
  sadd(s, 1, x);
}

template <typename T>
void Vector<T>::sadd(T s, T a, const Vector &x) {
  blas_.axpby(a, x, s, *this);
}

template <typename T>
void Vector<T>::equ(T a, const Vector &x) {
  sadd(0, a, x);
}

template <typename T>
void Vector<T>::scale(const Vector &x) {
  product(*this, x);
}

template <typename T>
void Vector<T>::product(const Vector &x, const Vector &y) {
  blas_.multiply(x, y, *this);
}

template <typename T>
void Vector<T>::ratio(const Vector &x, const Vector &y) {
  blas_.divide(x, y, *this);
}

template <typename T>
void Vector<T>::reciprocal() {
  blas::transform("reciprocal", nullptr, detail::vector_kernels::Quotient(), Uniform<T>(1), reads(*this),
                  blas::writes(*this));
}

template <typename T>
T Vector<T>::operator*(const Vector &x) const {
  return blas_.dot(x, *this);
}

template <typename T>
T Vector<T>::add_and_dot(T a, const Vector &x, const Vector &y) {
  return blas_.axpby_dots(a, x, 1, *this, {{y, *this}})[0];
}

template <typename T>
auto Vector<T>::norm_sqr() const -> real_type {
  return std::real(*this * *this);
}

template <typename T>
auto Vector<T>::l1_norm() const -> real_type {
  if constexpr (blas::is_complex<T>)
    return blas::reduce("l1_norm", blas_.workspace(), ModulusTerm<blas::Sums<real_type, 1>>(), reads(*this))
        .part[0];
  else
    return blas_.asum(*this);
}

template <typename T>
auto Vector<T>::l2_norm() const -> real_type {
  return blas_.nrm2(*this);
}

template <typename T>
auto Vector<T>::linfty_norm() const -> real_type {
  if (size() == 0)
    return 0;
  return blas::reduce("linfty_norm", blas_.workspace(), ModulusTerm<blas::Largest<real_type>>(), reads(*this))
      .part[0];
}

template <typename T>
T Vector<T>::mean_value() const {
  require(size() > 0, "mean_value: the vector is empty.");
  T sum = 0;
  detail::vector_kernels::reduce_into("mean_value", blas_.workspace(),
                                      detail::ResultBuffer<T>{&sum, 1, false}, EntryTerm(), reads(*this));
  return sum / static_cast<real_type>(size());
}

template <typename T>
bool Vector<T>::all_zero() const {
  return blas_.asum(*this) == 0;
}

template class Vector<float>;
template class Vector<double>;
#ifndef QUADRILLE_NO_COMPLEX
template class Vector<std::complex<float>>;
template class Vector<std::complex<double>>;
#endif
template Vector<float> &Vector<float>::operator=(const Vector<double> &);
template Vector<double> &Vector<double>::operator=(const Vector<float> &);
#ifndef QUADRILLE_NO_COMPLEX
template Vector<std::complex<float>> &
Vector<std::complex<float>>::operator=(const Vector<std::complex<double>> &);
template Vector<std::complex<double>> &
Vector<std::complex<double>>::operator=(const Vector<std::complex<float>> &);
#endif

} // namespace quadrille
