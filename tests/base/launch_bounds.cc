#include <quadrille/base/launch_bounds.h>

#include <gtest/gtest.h>

using quadrille::detail::get_max_resident_blocks;

TEST(LaunchBounds, ThreadCountLimitsLargeBlocks) {
  EXPECT_EQ(get_max_resident_blocks(750, 512, 0), 2);
  EXPECT_EQ(get_max_resident_blocks(750, 128, 0), 8);
  for (const int architecture : {860, 890, 1200})
    EXPECT_EQ(get_max_resident_blocks(architecture, 512, 0), 3) << architecture;
  for (const int architecture : {800, 900, 1000})
    EXPECT_EQ(get_max_resident_blocks(architecture, 512, 0), 4) << architecture;
}

TEST(LaunchBounds, APartialWarpCountsAsAFullWarp) { EXPECT_EQ(get_max_resident_blocks(900, 65, 0), 21); }

TEST(LaunchBounds, BlockCountLimitsSmallBlocks) {
  EXPECT_EQ(get_max_resident_blocks(750, 32, 0), 16);
  EXPECT_EQ(get_max_resident_blocks(860, 32, 0), 16);
  EXPECT_EQ(get_max_resident_blocks(890, 32, 0), 24);
  EXPECT_EQ(get_max_resident_blocks(900, 32, 0), 32);
  EXPECT_EQ(get_max_resident_blocks(1200, 32, 0), 24);
}

TEST(LaunchBounds, SharedMemoryLimitsBlocksAndIncludesTheDriverReservation) {
  constexpr int shared_bytes = 20 * 1024;
  EXPECT_EQ(get_max_resident_blocks(750, 32, shared_bytes), 3);
  EXPECT_EQ(get_max_resident_blocks(860, 32, shared_bytes), 4);
  EXPECT_EQ(get_max_resident_blocks(900, 32, shared_bytes), 10);
  EXPECT_EQ(get_max_resident_blocks(1200, 32, shared_bytes), 4);
}

TEST(LaunchBounds, AnUnknownArchitectureGetsTheLowestLimits) {
  EXPECT_EQ(get_max_resident_blocks(9990, 128, 0), get_max_resident_blocks(750, 128, 0));
}

TEST(LaunchBounds, TheBoundIsAtLeastOneBlock) {
  EXPECT_EQ(quadrille::detail::clamp_resident_blocks(0, 1024), 1);
}
