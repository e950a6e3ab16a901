// Transfers boundary terms from level to level.
#pragma once

#include <quadrille/matrix_free/coefficient.h>
#include <quadrille/matrix_free/space/face_set.h>

#include <span>

namespace quadrille::detail::multigrid {

/// Converts between the coefficients of a boundary term and their face means: 2 dim cell coefficients, one
/// for each face number, which are zero where the term does not cover that face of the cell.
/// CoefficientTransfer coarsens those. The face means of 1 are the boundary mask, which locates the term on a
/// coarse level. A constant coefficient stands for its own face means. All but the getter are collective.
class BoundaryTransfer {
public:
  /// For the finest level.
  explicit BoundaryTransfer(std::shared_ptr<const FaceSet> faces);
  /// For a coarse level: creates the multilinear faces where `boundary_mask` is positive.
  BoundaryTransfer(const std::shared_ptr<const CellSpace> &space, std::span<const Coefficient> boundary_mask);

  const std::shared_ptr<const FaceSet> &get_face_set() const { return faces_; }
  /// Appends 2 dim cell coefficients to `face_means`, also if `coefficient` is constant.
  void append_face_means(const Coefficient &coefficient, Coefficients &face_means) const;
  /// Returns 2 dim cell coefficients, or `coefficient` alone if it is constant.
  Coefficients convert_to_face_means(const Coefficient &coefficient) const;
  /// Converts a coarsened result of convert_to_face_means() into a coefficient on this level's faces.
  Coefficient convert_to_face_coefficient(std::span<const Coefficient> face_means) const;

  struct FaceLocation {
    int table_index; ///< Of the cell.
    int face_number;
    double mask_value;
  };

private:
  /// `mask_values` is indexed by face number and table index. If it is empty, the mask is 1.
  void locate_faces(const std::vector<std::vector<double>> &mask_values);

  std::shared_ptr<const FaceSet> faces_;
  DeviceArray<FaceLocation> locations_;
};

} // namespace quadrille::detail::multigrid
