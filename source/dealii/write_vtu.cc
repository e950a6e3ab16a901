#include <quadrille/dealii/write_vtu.h>

#include <quadrille/base/write_file.h>

#include <deal.II/numerics/data_out.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace quadrille {
namespace {

template <int dim>
using VtuPatch = dealii::DataOutBase::Patch<dim, dim>;

template <int dim>
bool is_hypercube_patch(const VtuPatch<dim> &patch) {
  return patch.reference_cell.is_hyper_cube();
}

/// Returns a bound on the error of a coordinate of the patch after conversion to float.
template <int dim>
double get_float_resolution(const VtuPatch<dim> &patch) {
  double max_norm = 0;
  for (unsigned v = 0; v < 1U << dim; ++v)
    max_norm = std::max(max_norm, patch.vertices[v].norm());
  return std::numeric_limits<float>::epsilon() * max_norm;
}

template <int dim>
bool needs_double_points(const VtuPatch<dim> &patch) {
  double min_edge_length = std::numeric_limits<double>::max();
  for (unsigned v = 0; v < 1U << dim; ++v)
    for (unsigned d = 0; d < dim; ++d)
      min_edge_length = std::min(min_edge_length, patch.vertices[v].distance(patch.vertices[v ^ 1U << d]));
  return get_float_resolution(patch) > 1e-3 * min_edge_length / patch.n_subdivisions;
}

/// Interpolates a point from the vertices. The points of a patch are equidistant in the unit cell, with x
/// running fastest.
template <int dim>
dealii::Point<dim> interpolate_patch_point(const VtuPatch<dim> &patch, unsigned point_index) {
  std::array<dealii::Point<dim>, 1U << dim> corners;
  std::copy_n(std::begin(patch.vertices), corners.size(), corners.begin());
  for (unsigned d = 0; d < dim; ++d, point_index /= patch.n_subdivisions + 1) {
    const double t = static_cast<double>(point_index % (patch.n_subdivisions + 1)) / patch.n_subdivisions;
    for (unsigned v = 0; v < corners.size() >> (d + 1); ++v)
      for (unsigned e = 0; e < dim; ++e)
        corners[v][e] = std::lerp(corners[2 * v][e], corners[2 * v + 1][e], t);
  }
  return corners[0];
}

template <int dim>
std::string format_double_points(const std::vector<VtuPatch<dim>> &patches) {
  std::string text = "<Points>\n<DataArray type=\"Float64\" NumberOfComponents=\"3\" format=\"ascii\">\n";
  for (const VtuPatch<dim> &patch : patches) {
    const double resolution = get_float_resolution(patch);
    for (unsigned i = 0; i < dealii::Utilities::fixed_power<dim>(patch.n_subdivisions + 1); ++i) {
      const dealii::Point<dim> point = interpolate_patch_point(patch, i);
      for (unsigned d = 0; d < 3; ++d) {
        double coordinate = d < dim ? point[d] : 0;
        // The last rows of the data hold the mapped points, which differ if the patch is curved.
        if (d < dim && patch.points_are_available)
          if (const double mapped = patch.data(patch.data.n_rows() - dim + d, i);
              std::abs(mapped - coordinate) > resolution)
            coordinate = mapped;
        std::array<char, 32> digits{};
        text.append(digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), coordinate).ptr);
        text += d < 2 ? ' ' : '\n';
      }
    }
  }
  return text + "</DataArray>\n";
}

std::size_t find_vtu_tag(const std::string &document, std::string_view tag) {
  const std::size_t position = document.find(tag);
  require(position != std::string::npos, "write_vtu: deal.II's output has no ", tag,
          " tag. Use DataOut::write_vtu() with write_file().");
  return position;
}

} // namespace

template <int dim>
void write_vtu(const std::filesystem::path &path, const dealii::DataOut<dim, dim> &data_out,
               MPI_Comm mpi_communicator) {
  const Communicator communicator(mpi_communicator);
  const std::vector<VtuPatch<dim>> &patches = data_out.get_patches();
  const std::vector<std::int64_t> patch_counts = communicator.all_gather(std::ssize(patches));
  const auto is_positive = [](std::int64_t count) { return count > 0; };
  require(std::ranges::any_of(patch_counts, is_positive), "write_vtu: there are no patches for ",
          path.string(), ". Call build_patches() first.");
  const bool uses_double =
      communicator.max(std::ranges::all_of(patches, is_hypercube_patch<dim>) ? 0 : 1) == 0 &&
      communicator.max(std::ranges::any_of(patches, needs_double_points<dim>) ? 1 : 0) > 0;

  // Each rank with patches contributes a Piece. The first of them adds the header, and the last the footer.
  std::string document;
  communicator.collectively([&] {
    if (patches.empty())
      return;
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    stream.exceptions(std::ios::badbit);
    data_out.write_vtu(stream);
    document = std::move(stream).str();
    if (uses_double) {
      const std::size_t start = find_vtu_tag(document, "<Points>");
      document.replace(start, find_vtu_tag(document, "</Points>") - start, format_double_points(patches));
    }
    const auto local_count = patch_counts.begin() + communicator.rank();
    if (std::any_of(local_count + 1, patch_counts.end(), is_positive))
      document.erase(find_vtu_tag(document, "</UnstructuredGrid>"));
    if (std::any_of(patch_counts.begin(), local_count, is_positive))
      document.erase(0, find_vtu_tag(document, "<Piece"));
  });
  write_file(path, document, communicator);
}

template void write_vtu(const std::filesystem::path &, const dealii::DataOut<2, 2> &, MPI_Comm);
template void write_vtu(const std::filesystem::path &, const dealii::DataOut<3, 3> &, MPI_Comm);

} // namespace quadrille
