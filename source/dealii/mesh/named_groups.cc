// Lookup of group ids by name.
#include <quadrille/dealii/mesh.h>

#include "string_utilities.h"

#include <quadrille/base/error.h>

#include <vector>

namespace quadrille {

std::set<unsigned int> NamedGroups::get_ids(const std::string &name) const {
  std::vector<std::string> matches;
  const auto add_matches = [&](const auto &groups) {
    for (const auto &group : groups)
      if (detail::mesh::to_upper(group.first) == detail::mesh::to_upper(name))
        matches.push_back(group.first);
  };
  add_matches(ids);
  add_matches(unavailable);
  const std::string &key = matches.size() == 1 ? matches[0] : name;

  if (const auto group = ids.find(key); group != ids.end())
    return group->second;
  if (const auto group = unavailable.find(key); group != unavailable.end())
    fail("no id selects the group '", key, "': ", group->second);
  std::string names;
  for (const auto &[group_name, group_ids] : ids)
    names += (names.empty() ? "'" : ", '") + group_name + "' (" + detail::mesh::join_numbers(group_ids) + ")";
  fail("the mesh file has no group '", name, "' of this kind. ",
       names.empty() ? "It names none; use a numeric id." : "The names and ids are: " + names + ".");
}

unsigned int NamedGroups::get_id(const std::string &name) const {
  const std::set<unsigned int> group_ids = get_ids(name);
  require(group_ids.size() == 1, "the group '", name, "' has the ids ", detail::mesh::join_numbers(group_ids),
          ". Call get_ids().");
  return *group_ids.begin();
}

} // namespace quadrille
