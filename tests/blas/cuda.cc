// The features of a GPU build: streams, cuComplex and cuBLAS.
#include "reference.h"
#include "user_kernels.h"

#include <quadrille/blas/matrix.h>

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <thread>

namespace {
using namespace quadrille;

struct ScopedStream {
  cudaStream_t stream = nullptr;
  ScopedStream() { EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess); }
  ~ScopedStream() { cudaStreamDestroy(stream); }

  /// Captures `function` as a CUDA graph and launches it. Capture fails if the function waits, allocates or
  /// uses another stream.
  void run_as_graph(const std::function<void()> &function, const std::function<void()> &before_launch) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(function());
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    before_launch();
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&executable, graph, 0), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
    blas::synchronize(stream);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  }
};

TEST(BlasOnGpu, ASolverOnDeviceScalarsNeverWaitsForTheHost) {
  Vector<double> diagonal(100000);
  std::vector<double> entries(diagonal.size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = 1 + i % 5;
  diagonal.from_host(entries);
  const ScopedStream scoped;
  DiagonalCg cg(diagonal, scoped.stream);
  scoped.run_as_graph([&] { cg.iterate(5); }, [&] { EXPECT_TRUE(cg.x.all_zero()); });
  EXPECT_LE(compute_error(cg.x, [&](std::size_t i) { return 1.0L / entries[i]; }), 100);
}

TEST(BlasOnGpu, AsynchronousTransfersAreOrderedOnTheirStream) {
  DeviceArray<cuComplex> in("in", 12, Memory::pinned), out("out", 12, Memory::pinned), device("device", 6);
  for (int i = 0; i < 12; ++i) {
    in.data()[i] = make_cuComplex(i, 1);
    out.data()[i] = make_cuComplex(0, 0);
  }
  const blas::MatrixSpan packed(device.data(), 2, 3);
  const ScopedStream scoped;
  scoped.run_as_graph(
      [&] {
        blas::set_matrix_async(blas::MatrixSpan(in.data(), 2, 3, 4), packed, scoped.stream);
        blas::multiply_entries(packed, packed, packed, scoped.stream);
        blas::get_matrix_async(packed, blas::MatrixSpan(out.data(), 2, 3, 4), scoped.stream);
      },
      [&] { EXPECT_EQ(out.data()[9].x, 0); });
  for (int i = 0; i < 12; ++i)
    EXPECT_EQ(std::complex(out.data()[i].x, out.data()[i].y),
              (i % 4 < 2 ? std::complex<float>(i * i - 1, 2 * i) : 0));
}

TEST(BlasOnGpu, TwoStreamsReduceConcurrently) {
  constexpr int n = 200000, rounds = 500;
  Vector<double> x[] = {Vector<double>(n), Vector<double>(n)},
                 sums[] = {Vector<double>(rounds), Vector<double>(rounds)};
  blas::synchronize(nullptr);
  const auto function = [&](int t) {
    const ScopedStream scoped;
    blas::Handle<double> blas(scoped.stream);
    for (int round = 0; round < rounds; ++round) {
      blas.fill(2 * round + t, x[t]);
      blas.asum(x[t], {sums[t].data() + round, 1});
    }
    blas::synchronize(scoped.stream);
  };
  std::thread other(function, 1);
  function(0);
  other.join();
  for (int t = 0; t < 2; ++t)
    EXPECT_EQ(compute_error(sums[t], [&](std::size_t round) { return Exact((2 * round + t) * n); }), 0);
  EXPECT_ERROR(blas::Workspace{cudaStreamPerThread}, "needs a single stream");
}

TEST(BlasOnGpu, VectorsAndCublasShareMemory) {
  DeviceArray<cuDoubleComplex> user_array("user array", 4);
  blas::Handle<std::complex<double>>().fill(make_cuDoubleComplex(1, 2), {user_array.data(), 4});
  const auto x = Vector<std::complex<double>>::wrap({user_array.data(), 4});
  Vector<std::complex<double>> y(4);
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  const cuDoubleComplex i = make_cuDoubleComplex(0, 1);
  EXPECT_EQ(cublasZaxpy(handle, 4, &i, x.data_as<cuDoubleComplex>(), 1, y.data_as<cuDoubleComplex>(), 1),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(y.mean_value(), std::complex(-2.0, 1.0));
  cublasDestroy(handle);

  auto shifted = Vector<std::complex<double>>::wrap(
      {reinterpret_cast<std::complex<double> *>(&user_array.data()->y), 3});
  EXPECT_EQ(shifted.mean_value(), std::complex(2.0, 1.0));
  EXPECT_ERROR(shifted.data_as<cuDoubleComplex>(), "alignment of 16 bytes");
}

TEST(BlasOnGpu, IndicesExceed32Bits) {
  constexpr std::size_t n = (1ULL << 32) + 5;
  std::size_t available = 0, total = 0;
  cudaMemGetInfo(&available, &total);
  if (available < (get_world().size() + 1) * n * sizeof(float))
    GTEST_SKIP() << "the GPU has too little memory";
  Vector<float> x(n);
  blas::Handle<float> blas;
  blas.fill(3, {x.data() + n - 3, 2});
  blas.scal(2, x);
  EXPECT_EQ(blas.iamax(x), n - 3);
  EXPECT_EQ(blas.asum(x), 12);
}

} // namespace
