#include "report.h"

#include <quadrille/base/runtime.h>

#include <iomanip>
#include <sstream>
#include <utility>

namespace solve {
namespace {
using Json = nlohmann::ordered_json;

Json convert_to_json(const Cycle &cycle) {
  return {{"cells", cycle.cell_count},
          {"dofs", cycle.dof_count},
          {"iterations", cycle.iteration_count},
          {"residual", cycle.residual},
          {"converged", cycle.is_converged},
          {"l2_norm", cycle.l2_norm},
          {"setup_seconds", cycle.setup_seconds},
          {"solve_seconds", cycle.solve_seconds}};
}

const char *get_reference_name(const Verification &verification) {
  return verification.is_assembled ? "assembled matrix" : "cell matrices";
}

void print_groups(std::ostream &text, const char *label, const GroupIds &groups) {
  const char *separator = label;
  for (const auto &[name, ids] : groups) {
    // Quoting escapes any control characters in a name from the mesh file.
    text << std::exchange(separator, ", ") << Json(name).dump(-1, ' ', false, Json::error_handler_t::replace)
         << " =";
    for (const unsigned id : ids)
      text << ' ' << id;
  }
  if (!groups.empty())
    text << '\n';
}

void print_cycles(std::ostream &text, const std::vector<Cycle> &cycles) {
  using std::setprecision, std::setw;
  text << "\n       cells     unknowns   iterations     residual            L2 norm   set-up [s]    solve "
          "[s]\n";
  for (const Cycle &cycle : cycles)
    text << setw(12) << cycle.cell_count << setw(13) << cycle.dof_count << setw(13) << cycle.iteration_count
         << setprecision(2) << setw(13) << cycle.residual << setprecision(10) << setw(19) << cycle.l2_norm
         << std::fixed << setprecision(3) << setw(13) << cycle.setup_seconds << setw(13)
         << cycle.solve_seconds << std::defaultfloat << "\n";
}

} // namespace

Json make_json_report(const Result &result) {
  Json json = {{"backend", quadrille::runtime::get_backend_name()}, {"ranks", result.rank_count}};
  json.update(convert_to_json(result.cycles.back()));
  for (const Cycle &cycle : result.cycles)
    json["cycles"].push_back(convert_to_json(cycle));
  json["groups"] = {{"materials", result.material_groups}, {"boundaries", result.boundary_groups}};
  if (result.verification) {
    json["relative_difference"] = result.verification->relative_difference;
    json["reference"] = get_reference_name(*result.verification);
  }
  return json;
}

std::string make_text_report(const Options &options, const Result &result) {
  std::ostringstream text;
  text << "Problem  " << get_name(options.problem, problem_names) << ", degree " << options.degree << ", on "
       << options.mesh << " (" << result.dimension << "D)\n";
  print_groups(text, "Groups   material ids: ", result.material_groups);
  print_groups(text, "Groups   boundary ids: ", result.boundary_groups);
  text << "Solver   CG, preconditioner " << get_name(options.preconditioner, preconditioner_names)
       << ", tolerance " << options.tolerance << "\n"
       << "Device   " << quadrille::runtime::get_device_name() << " ("
       << quadrille::runtime::get_backend_name() << "), " << result.rank_count
       << (result.rank_count == 1 ? " rank\n" : " ranks\n");
  print_cycles(text, result.cycles);
  for (const Cycle &cycle : result.cycles)
    if (!cycle.is_converged)
      text << "\nWarning: CG did not reach the tolerance " << options.tolerance << " on " << cycle.cell_count
           << " cells. Rounding errors limit the relative residual to " << cycle.residual << ".\n";
  if (result.verification)
    text << "\nRelative difference from deal.II's " << get_reference_name(*result.verification) << ": "
         << result.verification->relative_difference << "\n";
  if (!options.output.empty())
    text << "\nWrote " << options.output << "\n";
  return text.str();
}

} // namespace solve
