// The includes of rejected_code.cc, for precompilation.
#pragma once

#include <quadrille/matrix_free/form/linearized.h>
#include <quadrille/matrix_free/kernel/probe.h>
#include <quadrille/matrix_free/kernel/simd_pack.h>

#include <algorithm>
