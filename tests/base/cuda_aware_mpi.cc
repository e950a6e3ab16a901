#include "cuda_aware_mpi.h"

#include "fake_environment.h"
#include "support.h"

#include <quadrille/base/ghost_exchange.h>

using namespace quadrille;
using detail::is_cuda_query_reliable;

namespace {

constexpr const char *override_variable = "QUADRILLE_CUDA_AWARE_MPI";

std::optional<bool> parse_override(const std::string &value) {
  return detail::read_cuda_aware_override(make_environment({{override_variable, value}}));
}

std::string make_mpich_version(const std::string &version, const std::string &device) {
  return "MPICH Version:\t" + version + "\nMPICH ABI:\t14:2:2\nMPICH Device:\t" + device +
         "\nMPICH configure:\t--prefix=/opt/ch4\n";
}

} // namespace

TEST(CudaAwareMpi, OverrideIsOnOffOrAutomatic) {
  EXPECT_EQ(parse_override("ON"), true);
  EXPECT_EQ(parse_override("OFF"), false);
  EXPECT_EQ(parse_override("AUTO"), std::nullopt);
  EXPECT_EQ(parse_override(""), std::nullopt);
}

TEST(CudaAwareMpi, InvalidOverrideThrows) {
  for (const std::string value : {"1", "off", "ON "})
    EXPECT_ERROR(parse_override(value), "QUADRILLE_CUDA_AWARE_MPI is '" + value + "'. Set it to ON");
}

TEST(CudaAwareMpi, GhostExchangeReadsTheOverride) {
  const auto layout = std::make_shared<Layout>(Communicator(MPI_COMM_WORLD), 1, std::vector<GlobalIndex>{});
  const std::string original_value = detail::get_environment_variable(override_variable);
  setenv(override_variable, "maybe", 1);
  EXPECT_ERROR(GhostExchange<double>{layout}, "QUADRILLE_CUDA_AWARE_MPI is 'maybe'");
  setenv(override_variable, original_value.c_str(), 1);
}

TEST(CudaAwareMpi, InvalidOverrideOnOneRankThrowsOnAllRanks) {
  const Communicator world(MPI_COMM_WORLD);
  const std::string original_value = detail::get_environment_variable(override_variable);
  if (world.rank() == world.size() - 1)
    setenv(override_variable, "maybe", 1);
  EXPECT_ERROR(Layout(world, 1), "QUADRILLE_CUDA_AWARE_MPI is 'maybe'");
  setenv(override_variable, original_value.c_str(), 1);
}

TEST(CudaAwareMpi, QueryOfOpenMpiIsReliableFromVersion5) {
  EXPECT_FALSE(is_cuda_query_reliable("Open MPI v4.1.6, package: Debian OpenMPI, ident: 4.1.6"));
  EXPECT_TRUE(is_cuda_query_reliable("Open MPI v5.0.7, package: Debian OpenMPI, ident: 5.0.7"));
  EXPECT_TRUE(is_cuda_query_reliable("Open MPI v10.0.0"));
}

TEST(CudaAwareMpi, QueryOfMpichIsReliableFromVersion4WithDeviceCh4) {
  EXPECT_FALSE(is_cuda_query_reliable(make_mpich_version("3.4.3", "ch4:ofi")));
  EXPECT_FALSE(is_cuda_query_reliable(make_mpich_version("4.0.2", "ch3:nemesis")));
  EXPECT_TRUE(is_cuda_query_reliable(make_mpich_version("4.0.2", "ch4:ofi")));
  EXPECT_TRUE(is_cuda_query_reliable("MPICH Version:      4.2.1\nMPICH Device:       ch4:ucx\n"));
}

TEST(CudaAwareMpi, QueryOfAnUnknownLibraryIsNotReliable) {
  for (const char *version : {"", "Open MPI v", "MPICH Version:", "Intel(R) MPI Library 2021.9 for Linux* OS",
                              "MPI VERSION    : CRAY MPICH version 8.1.28 (ANL base 3.4a2)"})
    EXPECT_FALSE(is_cuda_query_reliable(version)) << version;
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
TEST(CudaAwareMpi, OpenMpi4IsNeverDetectedAsCudaAware) { EXPECT_FALSE(detail::is_mpi_cuda_aware()); }
#endif
