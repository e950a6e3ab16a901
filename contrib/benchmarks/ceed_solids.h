// Elasticity and the neo-Hookean Jacobian as libCEED's point-wise functions, with λ = 2 and μ = 1. libCEED
// compiles this file again at run time.
#pragma once

#include <ceed/types.h>

#ifndef CEED_RUNNING_JIT_PASS
#include <cmath>
#endif

/// Multiplies the reference gradient by the stored inverse Jacobian.
CEED_QFUNCTION_HELPER void compute_real_gradient(const CeedScalar *reference_gradient,
                                                 const CeedScalar *qdata, CeedInt n, CeedScalar g[3][3]) {
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      g[i][j] = reference_gradient[i * n] * qdata[(1 + j) * n] +
                reference_gradient[(3 + i) * n] * qdata[(4 + j) * n] +
                reference_gradient[(6 + i) * n] * qdata[(7 + j) * n];
}

CEED_QFUNCTION_HELPER void pull_back_stress(CeedScalar stress[3][3], const CeedScalar *qdata, CeedInt n,
                                            CeedScalar *fluxes) {
  for (int i = 0; i < 3; ++i)
    for (int d = 0; d < 3; ++d)
      fluxes[(3 * d + i) * n] =
          qdata[0] * (stress[i][0] * qdata[(1 + 3 * d) * n] + stress[i][1] * qdata[(2 + 3 * d) * n] +
                      stress[i][2] * qdata[(3 + 3 * d) * n]);
}

/// Sets `inverse` to the inverse transpose of `m`, and returns the determinant.
CEED_QFUNCTION_HELPER CeedScalar invert_transposed(CeedScalar m[3][3], CeedScalar inverse[3][3]) {
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      inverse[i][j] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                      m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
  const CeedScalar determinant = m[0][0] * inverse[0][0] + m[0][1] * inverse[0][1] + m[0][2] * inverse[0][2];
  for (int k = 0; k < 9; ++k)
    inverse[k / 3][k % 3] /= determinant;
  return determinant;
}

/// Stores JxW and the inverse Jacobian.
CEED_QFUNCTION(store_geometry)
(void *context, CeedInt n, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt q = 0; q < n; ++q) {
    CeedScalar jacobian_transpose[3][3], inverse[3][3];
    for (int k = 0; k < 9; ++k)
      jacobian_transpose[k / 3][k % 3] = in[0][k * n + q];
    out[0][q] = in[1][q] * invert_transposed(jacobian_transpose, inverse);
    for (int k = 0; k < 9; ++k)
      out[0][(1 + k) * n + q] = inverse[k / 3][k % 3];
  }
  return 0;
}

/// Stores F⁻ᵀ and μ − λ ln J.
CEED_QFUNCTION(store_state)(void *context, CeedInt n, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt q = 0; q < n; ++q) {
    CeedScalar F[3][3], G[3][3];
    compute_real_gradient(in[0] + q, in[1] + q, n, F);
    for (int i = 0; i < 3; ++i)
      F[i][i] += 1;
    out[0][9 * n + q] = 1 - 2 * log(invert_transposed(F, G));
    for (int k = 0; k < 9; ++k)
      out[0][k * n + q] = G[k / 3][k % 3];
  }
  return 0;
}

CEED_QFUNCTION(apply_elasticity)
(void *context, CeedInt n, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  CeedPragmaSIMD for (CeedInt q = 0; q < n; ++q) {
    CeedScalar H[3][3], stress[3][3];
    compute_real_gradient(in[0] + q, in[1] + q, n, H);
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        stress[i][j] = H[i][j] + H[j][i] + (i == j ? 2 * (H[0][0] + H[1][1] + H[2][2]) : 0);
    pull_back_stress(stress, in[1] + q, n, out[0] + q);
  }
  return 0;
}

CEED_QFUNCTION(apply_neo_hookean)
(void *context, CeedInt n, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  CeedPragmaSIMD for (CeedInt q = 0; q < n; ++q) {
    const CeedScalar *G = in[2] + q;
    CeedScalar H[3][3], GH[3][3], stress[3][3];
    compute_real_gradient(in[0] + q, in[1] + q, n, H);
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        GH[i][j] = G[3 * i * n] * H[j][0] + G[(3 * i + 1) * n] * H[j][1] + G[(3 * i + 2) * n] * H[j][2];
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        stress[i][j] =
            H[i][j] + 2 * (GH[0][0] + GH[1][1] + GH[2][2]) * G[(3 * i + j) * n] +
            G[9 * n] * (GH[i][0] * G[j * n] + GH[i][1] * G[(3 + j) * n] + GH[i][2] * G[(6 + j) * n]);
    pull_back_stress(stress, in[1] + q, n, out[0] + q);
  }
  return 0;
}
