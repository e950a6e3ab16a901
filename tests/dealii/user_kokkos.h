// The calls of a program that initializes and finalizes Kokkos itself.
#pragma once

void initialize_user_kokkos();
void finalize_user_kokkos();
