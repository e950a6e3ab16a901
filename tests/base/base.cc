#include "slow_fill.h"
#include "support.h"

#include <quadrille/base/ghost_exchange.h>

using namespace quadrille;

TEST(DeviceArray, KeepsItsEntriesWhenMoved) {
  DeviceArray<int> a("a", std::vector<int>{3, 1, 4});
  const DeviceArray<int> b = std::move(a);
  EXPECT_THAT(b.to_host(), testing::ElementsAre(3, 1, 4));
}

TEST(DeviceArray, RunningOutOfMemoryIsAnErrorThatLeavesTheDeviceUsable) {
  EXPECT_ERROR(DeviceArray<double>("huge", std::size_t{1} << 50), "out of device memory: huge");
  EXPECT_ERROR(DeviceArray<double>("huge", ~std::size_t{0} / 4), "address space");
  DeviceArray<double> small("small", 1);
  fill_slowly(small.data(), 1, 2.);
  EXPECT_EQ(small.to_host()[0], 2.);
}

TEST(Communicator, PropagatesAnErrorOnOneRankToAllRanks) {
  const Communicator world(MPI_COMM_WORLD);
  EXPECT_ERROR(world.collectively([&] { require(world.rank() != world.size() - 1, "the last rank failed"); }),
               "quadrille: the last rank failed");
}

TEST(Communicator, CollectivelyReturnsTheResultOfEachRank) {
  const Communicator world(MPI_COMM_WORLD);
  const auto make_result = [&] { return std::make_unique<int>(world.rank()); };
  EXPECT_EQ(*world.collectively(make_result), world.rank());
  const auto fail_on_last_rank = [&] {
    require(world.rank() != world.size() - 1, "the last rank failed");
    return make_result();
  };
  EXPECT_ERROR(world.collectively(fail_on_last_rank), "the last rank failed");
}

TEST(Communicator, AllToAllSendsEachListToItsRank) {
  // The list for rank r has r entries, so the lists for rank 0 are empty.
  const Communicator world(MPI_COMM_WORLD);
  std::vector<std::vector<double>> lists, expected;
  for (int rank = 0; rank < world.size(); ++rank) {
    lists.emplace_back(rank, world.rank());
    expected.emplace_back(world.rank(), rank);
  }
  EXPECT_EQ(world.all_to_all(lists), expected);
}

TEST(Layout, RejectsAGhostThatIsOwnedOrOutOfRange) {
  const Communicator world(MPI_COMM_WORLD);
  EXPECT_ERROR(Layout(world, 2, {0}), "both owned and a ghost");
  EXPECT_ERROR(Layout(world, 2, {1000}), "outside");
}

TEST(GhostExchange, WaitsForTheKernelsThatWriteItsInput) {
  // Each rank owns two entries, and has the second entry of every other rank as a ghost.
  const Communicator world(MPI_COMM_WORLD);
  std::vector<GlobalIndex> ghosts;
  for (int rank = 0; rank < world.size(); ++rank)
    if (rank != world.rank())
      ghosts.push_back(2 * rank + 1);
  const int n_ghosts = world.size() - 1;
  GhostExchange<double> exchange(std::make_shared<Layout>(world, 2, ghosts));
  DeviceArray<double> v("v", 2 + n_ghosts);

  for (int iteration = 1; iteration <= 100; ++iteration) {
    fill_slowly(v.data(), 2, iteration + world.rank());
    exchange.start_update(v.data());
    exchange.finish_update(v.data() + 2);
    const std::vector<double> updated = v.to_host();
    for (int g = 0; g < n_ghosts; ++g)
      EXPECT_EQ(updated[2 + g], iteration + ghosts[g] / 2);

    fill_slowly(v.data() + 2, n_ghosts, iteration);
    exchange.start_sum(v.data() + 2);
    exchange.finish_sum(v.data());
    const std::vector<double> summed = v.to_host();
    EXPECT_EQ(summed[0], iteration + world.rank());
    EXPECT_EQ(summed[1], iteration + world.rank() + n_ghosts * iteration);
  }
}
