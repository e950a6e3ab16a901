// Runs GoogleTest under MPI. Ranks other than 0 print only failures, and write no XML report.
#include <gtest/gtest.h>
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  GTEST_FLAG_SET(brief, rank != 0);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0)
    delete listeners.Release(listeners.default_xml_generator());
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
