// Explicit instantiation for the number types of the sparse matrices.
#pragma once

#include <complex>

#ifdef QUADRILLE_NO_COMPLEX
#define QUADRILLE_FOR_EACH_NUMBER(instantiate) instantiate(float) instantiate(double)
#else
#define QUADRILLE_FOR_EACH_NUMBER(instantiate)                                                               \
  instantiate(float) instantiate(double) instantiate(std::complex<float>) instantiate(std::complex<double>)
#endif
