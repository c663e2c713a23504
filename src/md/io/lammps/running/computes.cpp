#include "md/io/lammps/running/computes.hpp"

#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

void LammpsComputes::define(std::span<const std::string_view> words) {
    if (words.size() < 3) return;
    groups_.erase(std::string(words[0]));
    if (without_accelerator(words[2]) == "temp") groups_.emplace(words[0], words[1]);
}

std::optional<std::string> LammpsComputes::group_of_plain_temperature(std::string_view id) const {
    const auto found = groups_.find(id);
    return found == groups_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace quadrel::md
