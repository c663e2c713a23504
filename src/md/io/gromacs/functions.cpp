#include "md/io/gromacs/functions.hpp"

#include <algorithm>

#include "base/words.hpp"

namespace quadrel::md::gromacs {

namespace {

constexpr auto sections = std::to_array<Section>({
    {"bonds", "bondtypes", 2, "3 Morse,4 cubic,7 FENE,8 tabulated,9 tabulated,10 restraint potential"},
    {"pairs", "pairtypes", 2, ""},
    {"constraints", "constrainttypes", 2, ""},
    {"settles", "", 1, ""},
    {"angles", "angletypes", 3, "3 bond-bond cross term,4 bond-angle cross term,6 quartic,8 tabulated,9 linear"},
    {"dihedrals", "dihedraltypes", 4, "8 tabulated,10 restricted,11 combined bending and torsion"},
    {"cmap", "", 5, ""},
    {"position_restraints", "", 1, ""},
    {"dihedral_restraints", "", 4, ""},
    {"virtual_sites1", "", 2, ""},
    {"virtual_sites2", "", 3, ""},
    {"virtual_sites3", "", 4, ""},
    {"virtual_sites4", "", 5, "1 the unstable 4fd that function 2 replaces"},
});

constexpr auto functions = std::to_array<Function>({
    {"bonds", 1, Form::bond, 2},
    {"bonds", 2, Form::quartic_bond, 2},
    {"bonds", 5, Form::connection, 0},
    {"bonds", 6, Form::spring, 2},
    {"pairs", 1, Form::pair, 2},
    {"pairs", 2, Form::charged_pair, 5},
    {"constraints", 1, Form::constraint, 1},
    {"constraints", 2, Form::loose_constraint, 1},
    {"settles", 1, Form::settle, 2},
    {"angles", 1, Form::angle, 2},
    {"angles", 2, Form::cosine_angle, 2},
    {"angles", 5, Form::urey_bradley, 4},
    {"angles", 10, Form::restricted_angle, 2},
    {"dihedrals", 1, Form::dihedral, 3},
    {"dihedrals", 2, Form::improper, 2},
    {"dihedrals", 3, Form::ryckaert_bellemans, 6},
    {"dihedrals", 4, Form::periodic_improper, 3},
    {"dihedrals", 5, Form::fourier, 4},
    {"dihedrals", 9, Form::dihedral, 3},
    {"cmap", 1, Form::map, 0},
    {"position_restraints", 1, Form::position_restraint, 3},
    {"position_restraints", 2, Form::flat_bottom_restraint, 3},
    {"dihedral_restraints", 1, Form::dihedral_restraint, 3},
    {"virtual_sites1", 1, Form::site_1, 0},
    {"virtual_sites2", 1, Form::site_2, 1},
    {"virtual_sites2", 2, Form::site_2fd, 1},
    {"virtual_sites3", 1, Form::site_3, 2},
    {"virtual_sites3", 2, Form::site_3fd, 2},
    {"virtual_sites3", 3, Form::site_3fad, 2},
    {"virtual_sites3", -3, Form::site_3fad, 2},
    {"virtual_sites3", 4, Form::site_3out, 3},
    {"virtual_sites3", -4, Form::site_3out, 3},
    {"virtual_sites4", 2, Form::site_4fdn, 3},
});

}  // namespace

std::string plain_name(std::string_view name) {
    std::string plain = lower_case(name);
    std::erase_if(plain, [](char c) { return c == '-' || c == '_' || is_blank(c); });
    return plain;
}

const Section* section_named(std::string_view name) {
    const auto* found =
        std::ranges::find(sections, name, [](const Section& section) { return plain_name(section.name); });
    return found != sections.end() ? found : nullptr;
}

const Section* section_of_types(std::string_view name) {
    const auto* found = std::ranges::find(sections, name, &Section::types);
    return found != sections.end() && !name.empty() ? found : nullptr;
}

const Function* find_function(const Section& section, std::int64_t number) {
    const auto* found = std::ranges::find_if(functions, [&](const Function& function) {
        return function.number == number && function.section == section.name;
    });
    return found != functions.end() ? found : nullptr;
}

const Function& require_function(const Section& section, std::int64_t number) {
    if (const Function* function = find_function(section, number)) return *function;
    const std::string others = fmt::format(",{},", section.others);
    const std::string mark = fmt::format(",{} ", number);
    const std::size_t start = others.find(mark);
    if (start == std::string::npos) throw LineFault("[ {} ] has no function type {}", section.name, number);
    const std::size_t first = start + mark.size();
    throw LineFault::unsupported(fmt::format("function type {} of [ {} ] ({})", number, section.name,
                                             others.substr(first, others.find(',', first) - first)));
}

Parameters read_parameters(const Function& function, std::span<const std::string_view> words) {
    Parameters parameters{};
    for (std::size_t k = 0; k < std::min(words.size(), function.parameters); ++k) {
        const std::optional<double> value = parse_real(words[k]);
        if (!value)
            throw LineFault("the parameter {} is no number, and no macro that has been defined", quote(words[k]));
        parameters.at(k) = *value;
    }
    if (words.size() < function.parameters) {
        throw LineFault("function type {} of [ {} ] takes {} parameters, and this line has {}", function.number,
                        function.section, function.parameters, words.size());
    }
    return parameters;
}

}  // namespace quadrel::md::gromacs
