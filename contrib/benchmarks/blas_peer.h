// The vendor's BLAS under one interface: cuBLAS in a GPU build, and OpenBLAS on one thread otherwise.
#pragma once

#include <quadrille/base/error.h>
#include <quadrille/base/macros.h>
#include <quadrille/blas/number.h>

#if QUADRILLE_GPU
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

#include <tuple>

/// Returns the argument for T: float, double, complex float or complex double.
template <typename T, typename S, typename D, typename C, typename Z>
constexpr auto select_by_type(S s, D d, C c, Z z) {
  using namespace quadrille::blas;
  return std::get<2 * is_complex<T> + std::is_same_v<Real<T>, double>>(std::tuple(s, d, c, z));
}

#if QUADRILLE_GPU

/// Reductions write to a device or a host pointer, as set by set_device_pointer_mode().
template <typename T>
class Peer {
  using R = quadrille::blas::Real<T>;
  using Native = decltype(select_by_type<T>(float(), double(), cuComplex(), cuDoubleComplex()));

public:
  static constexpr const char *name = "cuBLAS";

  Peer() { check_status(cublasCreate(&handle_)); }
  Peer(const Peer &) = delete;
  Peer &operator=(const Peer &) = delete;
  ~Peer() { cublasDestroy(handle_); }

  void set_device_pointer_mode(bool use_device_pointers) {
    check_status(cublasSetPointerMode(handle_, use_device_pointers ? CUBLAS_POINTER_MODE_DEVICE
                                                                   : CUBLAS_POINTER_MODE_HOST));
  }
  void copy(int n, T *x, T *y) {
    call(select_by_type<T>(cublasScopy, cublasDcopy, cublasCcopy, cublasZcopy), n, x, 1, y, 1);
  }
  void swap(int n, T *x, T *y) {
    call(select_by_type<T>(cublasSswap, cublasDswap, cublasCswap, cublasZswap), n, x, 1, y, 1);
  }
  void scal(int n, T *a, T *x) {
    call(select_by_type<T>(cublasSscal, cublasDscal, cublasCscal, cublasZscal), n, a, x, 1);
  }
  void axpy(int n, T *a, T *x, T *y) {
    call(select_by_type<T>(cublasSaxpy, cublasDaxpy, cublasCaxpy, cublasZaxpy), n, a, x, 1, y, 1);
  }
  void axpby(int n, T *a, T *x, T *b, T *y) {
    call(select_by_type<T>(cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam), CUBLAS_OP_N, CUBLAS_OP_N, n,
         1, a, x, n, b, y, n, y, n);
  }
  void multiply(int n, T *x, T *y, T *z) {
    call(select_by_type<T>(cublasSdgmm, cublasDdgmm, cublasCdgmm, cublasZdgmm), CUBLAS_SIDE_LEFT, n, 1, x, n,
         y, 1, z, n);
  }
  void dot(int n, T *x, T *y, T *result) {
    call(select_by_type<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc), n, x, 1, y, 1, result);
  }
  void asum(int n, T *x, R *result) {
    call(select_by_type<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum), n, x, 1, result);
  }
  void nrm2(int n, T *x, R *result) {
    call(select_by_type<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2), n, x, 1, result);
  }
  /// The result is an index that starts at first_index.
  void iamax(int n, T *x, int *result) {
    call(select_by_type<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax), n, x, 1, result);
  }
  static constexpr int first_index = 1;

  void set_matrix(int rows, int columns, T *host, T *device, int leading_dimension) {
    check_status(
        cublasSetMatrix(rows, columns, sizeof(T), host, leading_dimension, device, leading_dimension));
  }
  void get_matrix(int rows, int columns, T *device, T *host, int leading_dimension) {
    check_status(
        cublasGetMatrix(rows, columns, sizeof(T), device, leading_dimension, host, leading_dimension));
  }

private:
  static void check_status(cublasStatus_t status) {
    quadrille::require(status == CUBLAS_STATUS_SUCCESS, "cuBLAS failed with status ", status, ".");
  }
  static Native *to_native(T *x) { return reinterpret_cast<Native *>(x); }
  template <typename Other>
  static Other to_native(Other other) {
    return other;
  }
  template <typename Routine, typename... Arguments>
  void call(Routine function, Arguments... arguments) {
    check_status(function(handle_, to_native(arguments)...));
  }

  cublasHandle_t handle_ = nullptr;
};

#else

template <typename T>
class Peer {
  using R = quadrille::blas::Real<T>;
  static constexpr bool complex = quadrille::blas::is_complex<T>;

public:
  static constexpr const char *name = "OpenBLAS";

  Peer() { openblas_set_num_threads(1); }

  void set_device_pointer_mode(bool) {}
  void copy(int n, T *x, T *y) {
    select_by_type<T>(cblas_scopy, cblas_dcopy, cblas_ccopy, cblas_zcopy)(n, x, 1, y, 1);
  }
  void swap(int n, T *x, T *y) {
    select_by_type<T>(cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap)(n, x, 1, y, 1);
  }
  void scal(int n, T *a, T *x) {
    select_by_type<T>(cblas_sscal, cblas_dscal, cblas_cscal, cblas_zscal)(n, to_scalar_argument(a), x, 1);
  }
  void axpy(int n, T *a, T *x, T *y) {
    select_by_type<T>(cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy)(n, to_scalar_argument(a), x, 1, y,
                                                                          1);
  }
  void axpby(int n, T *a, T *x, T *b, T *y) {
    select_by_type<T>(cblas_saxpby, cblas_daxpby, cblas_caxpby, cblas_zaxpby)(n, to_scalar_argument(a), x, 1,
                                                                              to_scalar_argument(b), y, 1);
  }
  void dot(int n, T *x, T *y, T *result) {
    const auto dot = select_by_type<T>(cblas_sdot, cblas_ddot, cblas_cdotc_sub, cblas_zdotc_sub);
    if constexpr (complex)
      dot(n, x, 1, y, 1, result);
    else
      *result = dot(n, x, 1, y, 1);
  }
  void asum(int n, T *x, R *result) {
    *result = select_by_type<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum)(n, x, 1);
  }
  void nrm2(int n, T *x, R *result) {
    *result = select_by_type<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(n, x, 1);
  }
  void iamax(int n, T *x, int *result) {
    *result = select_by_type<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax)(n, x, 1);
  }
  static constexpr int first_index = 0;

private:
  static auto to_scalar_argument(T *a) {
    if constexpr (complex)
      return a;
    else
      return *a;
  }
};

#endif
