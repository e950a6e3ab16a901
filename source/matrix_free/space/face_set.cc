#include <quadrille/matrix_free/space/face_set.h>

#include <quadrille/base/detail/counting_sort.h>

#include <numeric>

namespace quadrille {
namespace {

/// Faces follow the later of their cells through memory.
FaceList in_order(const CellSpace &space, FaceList faces) {
  space.layout()->communicator().collectively([&] {
    const CellOrder &order = space.order();
    std::vector<int> places = order.places();
    places.resize(places.size() + faces.ghosts.owners.size());
    const std::size_t n = faces.n_sides;
    const CountingSort by_place(static_cast<int>(faces.sides.size() / n), order.size() + 1, [&](int face) {
      return std::max(places[faces.sides[face * n].cell], places[faces.sides[face * n + n - 1].cell]);
    });
    std::vector<FaceSide> sorted;
    sorted.reserve(faces.sides.size());
    for (const int face : by_place.sorted)
      std::copy_n(&faces.sides[face * n], n, std::back_inserter(sorted));
    faces.sides = std::move(sorted);
  });
  return faces;
}

} // namespace

FaceSet::FaceSet(std::shared_ptr<const CellSpace> space, FaceList faces, const FaceMaps &maps)
    : space_(std::move(space)), list_(in_order(*space_, std::move(faces))),
      traces_(*space_, list_.n_sides, list_.sides, list_.ghosts), geometry_(make_geometry(maps)) {
  places_.resize(traces_.first_parent / n_sides(), -1);
  std::iota(places_.begin(), places_.begin() + n_faces(), 0);
}

PointSet::Arrangement FaceSet::get_arrangement() const {
  return {space_->layout()->communicator(), places_, faces_per_block, n_faces(), points_per_face()};
}

template <typename Number>
LaunchArguments<Number> FaceSet::job() const {
  LaunchArguments<Number> job = space_->job<Number>();
  job.end = static_cast<int>(places_.size());
  job.group = on_gpu ? 1 : 4 * faces_per_block;
  job.geometry = geometry_.table<Number>();
  serves_float_ |= std::is_same_v<Number, float>;
  return job;
}

FaceGeometry FaceSet::make_geometry(const FaceMaps &maps) const {
  FaceGeometry geometry;
  space_->layout()->communicator().collectively([&] {
    geometry = {space_->dim(), space_->basis().points, n_sides(), list_.sides, maps};
    if (serves_float_)
      geometry.table<float>();
  });
  return geometry;
}

template LaunchArguments<float> FaceSet::job() const;
template LaunchArguments<double> FaceSet::job() const;

} // namespace quadrille
