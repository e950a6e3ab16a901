// All that a program needs to solve with Quadrille's operators in deal.II's solvers.
#pragma once

#include <quadrille/base/runtime.h>
#include <quadrille/dealii/device_vector.h>
#include <quadrille/dealii/interoperation.h>
#include <quadrille/dealii/multigrid.h>
#include <quadrille/dealii/point_transfer.h>
#include <quadrille/dealii/renumber.h>
#include <quadrille/dealii/solvers.h>
#include <quadrille/dealii/space.h>
#include <quadrille/dealii/sparse_matrix.h>
#include <quadrille/dealii/stokes_preconditioner.h>
#include <quadrille/dealii/vector.h>
#include <quadrille/matrix_free/assemble.h>
#include <quadrille/matrix_free/block_operator.h>
#include <quadrille/matrix_free/point_blocks.h>
#include <quadrille/physics/advection_diffusion_reaction.h>
#include <quadrille/physics/anisotropic_diffusion.h>
#include <quadrille/physics/elasticity.h>
#include <quadrille/physics/helmholtz.h>
#include <quadrille/physics/laplace.h>
#include <quadrille/physics/mass.h>
#include <quadrille/physics/neo_hookean.h>
#include <quadrille/physics/stokes.h>
#include <quadrille/sparse/jacobi.h>
