#include "md/io/trajectory/viewer_names.hpp"

#include <algorithm>

#include "base/words.hpp"
#include "md/io/common/atom_lines.hpp"

namespace quadrel::md {

namespace {

constexpr std::size_t longest_name = 7;

std::string plain(const std::string& full_name) {
    std::string name = as_column(full_name).substr(0, longest_name);
    std::ranges::replace_if(
        name, [](unsigned char c) { return c > '~' || c == '!'; }, '_');
    return name;
}

}  // namespace

ViewerNames::ViewerNames(const System& system, const Wrapping& wrapping)
    : system_(system), molecules_(wrapping.molecules()), chains_(system, wrapping) {
    for (const std::string& full_name : system.force_field.type_names) {
        const std::string stem = plain(full_name);
        std::string name = stem;
        for (std::size_t copy = 2; std::ranges::find(types_, name) != types_.end(); ++copy) {
            const std::string suffix = fmt::format("_{}", copy);
            name = stem.substr(0, longest_name - suffix.size()).append(suffix);
        }
        types_.push_back(name);
    }
}

std::string ViewerNames::atom(std::size_t id) const {
    return system_.labels.atoms.empty() ? type(id) : plain(system_.labels.atoms[id].name);
}

Residue ViewerNames::residue(std::size_t id) const {
    if (system_.labels.atoms.empty()) {
        const std::uint32_t molecule = chains_.residue_of(id);
        return {molecules_.atoms_of(molecule).size() == 1 ? type(id) : "MOL", molecule + 1, chains_.given_name(id)};
    }
    const auto& [name, number, chain, segment] = system_.labels.residues[system_.labels.atoms[id].residue];
    return {plain(name), number, trimmed(chain).empty() ? chains_.given_name(id) : plain(chain),
            segment.empty() ? "" : plain(segment)};
}

}  // namespace quadrel::md
