#include "md/io/lammps/running/computes.hpp"

#include "base/words.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {

void LammpsComputes::define(std::span<const std::string_view> words) {
    if (words.size() < 3) return;
    std::optional<LammpsTemperature>& temperature = temperatures_[std::string(words[0])] = std::nullopt;
    const std::string style(without_accelerator(words[2]));
    if (!is_one_of(style, "temp temp/com temp/partial")) return;
    LammpsTemperature found{.group = std::string(words[1]), .leaves_out_flow = style == "temp/com"};
    for (std::size_t axis = 0; axis < 3 && style == "temp/partial"; ++axis) {
        if (words.size() < 6 || !is_one_of(words[3 + axis], "0 1")) return;
        if (words[3 + axis] == "0") found.axes &= ~(x_axis << axis);
    }
    if (found.axes != 0) temperature = std::move(found);
}

void LammpsComputes::modify(std::span<const std::string_view> words) {
    for (std::size_t k = 1; k + 1 < words.size(); k += 2) {
        if (is_one_of(words[k], "extra extra/dof") && !is_one_of(words[k + 1], "0 1 2 3"))
            with_other_freedoms_.emplace(words[0]);
    }
}

std::optional<LammpsTemperature> LammpsComputes::temperature(std::string_view id) const {
    const auto found = temperatures_.find(id);
    return found == temperatures_.end() ? std::nullopt : found->second;
}

}  // namespace quadrel::md
