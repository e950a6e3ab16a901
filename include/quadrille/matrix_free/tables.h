// The tables that a cell kernel reads, and their layouts. All pointers are to device memory, unless noted.
#pragma once

#include <quadrille/matrix_free/tables/block_gather.h>
#include <quadrille/matrix_free/tables/coefficients.h>
#include <quadrille/matrix_free/tables/geometry.h>
#include <quadrille/matrix_free/tables/indices.h>
#include <quadrille/matrix_free/tables/launch_arguments.h>
