// cuSPARSE's product, on the matrix's own arrays.
#pragma once

#include "product.h"
#include "rows.h"

#include <cusparse.h>

namespace quadrille::detail::sparse {

/// cusparseSpMV() supports block matrices from CUDA 13.0 Update 1.
#define QUADRILLE_CUSPARSE_HAS_BLOCKS (CUSPARSE_VERSION >= 12603)

template <typename T>
class CusparseRows : public ProductKernel<T> {
public:
  /// The pattern must have entries with owned columns.
  CusparseRows(const Pattern &pattern, const T *values, Kernel kernel) : view_(pattern.view()) {
    const int b = view_.block_size;
    create_handle(handle_, cusparseCreate);
    check_status(cusparseSetStream(handle_.get(), ExecutionSpace().cuda_stream()));
    // The descriptors require mutable pointers, but a product writes only to y.
    int *offsets = const_cast<int *>(view_.offsets), *columns = const_cast<int *>(view_.columns);
    constexpr cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    if (b == 1) {
      algorithm_ = kernel == Kernel::cusparse ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
      create_handle(matrix_, cusparseCreateCsr, view_.n_rows, view_.n_owned_columns, view_.n_owned_entries,
                    offsets, columns, const_cast<T *>(values), index, index, CUSPARSE_INDEX_BASE_ZERO, type);
    }
#if QUADRILLE_CUSPARSE_HAS_BLOCKS
    else
      create_handle(matrix_, cusparseCreateBsr, view_.n_rows, view_.n_owned_columns, view_.n_owned_entries, b,
                    b, offsets, columns, const_cast<T *>(values), index, index, CUSPARSE_INDEX_BASE_ZERO,
                    type, CUSPARSE_ORDER_ROW);
#endif
    // The vector descriptors need memory at set-up. Each product replaces the pointers.
    DeviceArray<T> x("cuSPARSE's x", view_.n_owned_columns * b), y("cuSPARSE's y", view_.n_rows * b);
    create_handle(x_, cusparseCreateDnVec, x.size(), x.data(), type);
    create_handle(y_, cusparseCreateDnVec, y.size(), y.data(), type);
    std::size_t bytes = 0;
    call_spmv(cusparseSpMV_bufferSize, 1, 1, &bytes);
    buffer_ = DeviceArray<std::byte>("cuSPARSE's workspace", bytes);
#if CUSPARSE_VERSION >= 12300
    if (b == 1)
      call_spmv(cusparseSpMV_preprocess, 1, 1, buffer_.data());
#endif
  }

  std::size_t device_bytes() const override { return buffer_.get_bytes(); }

  void apply(T alpha, const T *diagonal, const T *x, T beta, T *y) override {
    if (diagonal != nullptr) {
      multiply_diagonal(alpha, diagonal, view_.block_size, false, x, beta, y,
                        view_.n_rows * view_.block_size);
      beta = 1;
    }
    check_status(cusparseDnVecSetValues(x_.get(), const_cast<T *>(x)));
    check_status(cusparseDnVecSetValues(y_.get(), y));
    call_spmv(cusparseSpMV, alpha, beta, buffer_.data());
  }

private:
  static constexpr cudaDataType type = std::is_same_v<T, float>                 ? CUDA_R_32F
                                       : std::is_same_v<T, double>              ? CUDA_R_64F
                                       : std::is_same_v<T, std::complex<float>> ? CUDA_C_32F
                                                                                : CUDA_C_64F;
  struct Deleter {
    void operator()(cusparseHandle_t handle) const { cusparseDestroy(handle); }
    void operator()(cusparseSpMatDescr_t matrix) const { cusparseDestroySpMat(matrix); }
    void operator()(cusparseDnVecDescr_t vector) const { cusparseDestroyDnVec(vector); }
  };
  template <typename Handle>
  using UniqueHandle = std::unique_ptr<std::remove_pointer_t<Handle>, Deleter>;

  static void check_status(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
      fail("cuSPARSE: ", cusparseGetErrorString(status), ". Use another variant.");
  }

  template <typename Owner, typename Function, typename... Arguments>
  static void create_handle(Owner &owner, Function function, Arguments... arguments) {
    typename Owner::pointer handle = nullptr;
    check_status(function(&handle, arguments...));
    owner.reset(handle);
  }

  // cuSPARSE aligns complex numbers as Kokkos does.
  template <typename Function, typename LastArgument>
  void call_spmv(Function function, KernelNumber<T> alpha, KernelNumber<T> beta, LastArgument last_argument) {
    check_status(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix_.get(), x_.get(),
                          &beta, y_.get(), type, algorithm_, last_argument));
  }

  PatternView view_;
  cusparseSpMVAlg_t algorithm_ = CUSPARSE_SPMV_ALG_DEFAULT;
  DeviceArray<std::byte> buffer_;
  UniqueHandle<cusparseHandle_t> handle_;
  UniqueHandle<cusparseSpMatDescr_t> matrix_;
  UniqueHandle<cusparseDnVecDescr_t> x_, y_;
};

} // namespace quadrille::detail::sparse
