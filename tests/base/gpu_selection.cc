#include "gpu_selection.h"

#include "fake_environment.h"
#include "support.h"

#include <quadrille/base/communicator.h>

#include <algorithm>

using quadrille::detail::select_gpu_index;

TEST(GpuSelection, IsTheLocalRankModuloTheGpuCountUnderEachLauncher) {
  for (const char *name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
        "PMI_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    EXPECT_EQ(select_gpu_index(4, make_environment({{name, "0"}})), 0) << name;
    EXPECT_EQ(select_gpu_index(4, make_environment({{name, "3"}})), 3) << name;
    EXPECT_EQ(select_gpu_index(4, make_environment({{name, "13"}})), 1) << name;
  }
}

TEST(GpuSelection, PrefersTheMpiLauncherToTheResourceManager) {
  for (const char *manager : {"SLURM_LOCALID", "FLUX_TASK_LOCAL_ID"})
    EXPECT_EQ(select_gpu_index(4, make_environment({{manager, "0"}, {"MPI_LOCALRANKID", "2"}})), 2);
}

TEST(GpuSelection, IsLeftToKokkosWithoutALauncherOrASecondGpu) {
  EXPECT_EQ(select_gpu_index(4, make_environment({})), std::nullopt);
  for (const int gpu_count : {0, 1})
    EXPECT_EQ(select_gpu_index(gpu_count, make_environment({{"MPI_LOCALRANKID", "2"}})), std::nullopt);
}

TEST(GpuSelection, IsLeftToKokkosIfItsOwnVariablesAreSet) {
  for (const char *name : {"KOKKOS_DEVICE_ID", "KOKKOS_VISIBLE_DEVICES", "KOKKOS_NUM_DEVICES"})
    EXPECT_EQ(select_gpu_index(4, make_environment({{name, "1"}, {"MPI_LOCALRANKID", "2"}})), std::nullopt);
}

TEST(GpuSelection, RejectsAnInvalidLocalRank) {
  for (const std::string value : {"-1", "one", "1x", "99999999999"})
    EXPECT_ERROR(select_gpu_index(4, make_environment({{"MPI_LOCALRANKID", value}})),
                 "MPI_LOCALRANKID is '" + value + "'");
}

TEST(GpuSelection, GivesEachRankOfThisNodeItsOwnGpu) {
  // The process environment, without the variables that leave the selection to Kokkos.
  const auto get_launcher_variable = [](const char *name) {
    const bool is_kokkos_variable = std::string_view(name).find("KOKKOS") != std::string_view::npos;
    return is_kokkos_variable ? std::string() : quadrille::detail::get_environment_variable(name);
  };
  // All ranks of a test run on one node. A launcher need not order its local ranks like the world ranks.
  const quadrille::Communicator world(MPI_COMM_WORLD);
  const int gpu_index = select_gpu_index(world.size(), get_launcher_variable).value_or(0);
  const std::vector<std::int64_t> gpu_indices = world.all_gather(gpu_index);
  EXPECT_EQ(std::ranges::count(gpu_indices, gpu_index), 1);
}
