#include "user_kokkos.h"

#include <Kokkos_Core.hpp>

void initialize_user_kokkos() { Kokkos::initialize(); }
void finalize_user_kokkos() { Kokkos::finalize(); }
