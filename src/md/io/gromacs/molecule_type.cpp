#include "md/io/gromacs/molecule_type.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "md/io/common/elements.hpp"

namespace quadrel::md::gromacs {
namespace {

/// A virtual site is no atom, unless it stands for a hydrogen, as those of `pdb2gmx -vsite h` do.
int element_of(std::optional<int> stated, std::string_view name, double mass) {
    if (mass == 0) return stated == 1 ? 1 : 0;
    return stated.value_or(guess_element(name, mass));
}

}  // namespace

void MoleculeType::read_atom(const Words& words, const TypeTables& tables) {
    types.push_back(unknown_type);
    masses.push_back(1);
    charges.push_back(0);
    labels.atoms.emplace_back();
    if (words.size() < 5) throw LineFault("an atom needs a number, a type, a residue's number and name, and a name");
    if (integer_from(words[0], "an atom's number") != std::ssize(types))
        throw LineFault("the atoms of {} must be numbered 1, 2, 3 and so on", quote(name));

    if (std::string residue = fmt::format("{} {}", words[2], words[3]); residue != last_residue_) {
        const bool has_insertion_code = std::isalpha(static_cast<unsigned char>(words[2].back())) != 0;
        const std::string_view number = words[2].substr(0, words[2].size() - (has_insertion_code ? 1 : 0));
        labels.residues.push_back({std::string(words[3]), integer_from(number, "a residue's number"), {}});
        last_residue_ = std::move(residue);
    }
    const std::uint32_t index = tables.index_of(words[1]);
    const AtomType& type = tables.atom_type(index);
    if (type.is_shell) throw LineFault::unsupported("a shell particle, as of a polarisable model,");
    charges.back() = words.size() > 6 ? real_from(words[6], "the charge") : type.charge;
    masses.back() = words.size() > 7 ? real_from(words[7], "the mass") : type.mass;
    if (masses.back() < 0) throw LineFault("a mass must not be negative");
    labels.atoms.back() = {std::string(words[4]), static_cast<std::uint32_t>(labels.residues.size() - 1),
                           element_of(type.atomic_number, words[4], masses.back())};
    types.back() = index;
}

std::uint32_t MoleculeType::atom_numbered(std::string_view word) const {
    const std::int64_t number = integer_from(word, "an atom's number");
    if (number < 1 || number > std::ssize(types)) {
        throw LineFault("there is no such atom in {}, which has {}; is this line after the wrong [ moleculetype ]?",
                        quote(name), types.size());
    }
    return static_cast<std::uint32_t>(number - 1);
}

void MoleculeType::read_interaction(const Section& section, const Words& words, const TypeTables& tables) {
    if (words.size() < section.atoms) throw LineFault("a line of [ {} ] needs {} atoms", section.name, section.atoms);
    const bool has_function = words.size() > section.atoms;
    const Function& function =
        require_function(section, has_function ? integer_from(words[section.atoms], "the function type") : 1);
    Interaction item{function.form};
    AtomIds<5> all_types{};
    for (std::size_t k = 0; k < section.atoms; ++k) {
        item.atoms.at(k) = atom_numbered(words[k]);
        if (std::count(item.atoms.begin(), item.atoms.begin() + k, item.atoms.at(k)) > 0)
            throw LineFault("this line names an atom twice");
        all_types.at(k) = types[item.atoms.at(k)];
        if (all_types.at(k) == unknown_type) return;
    }
    const auto own_types = std::span(all_types).first(section.atoms);
    const auto stated = std::span(words).subspan(section.atoms + (has_function ? 1 : 0));
    const auto add = [&](const Parameters& parameters) {
        const bool is_periodic = item.form == Form::dihedral || item.form == Form::periodic_improper;
        if (is_periodic && (std::abs(parameters[2]) > max_periodicity || parameters[2] != std::rint(parameters[2])))
            throw LineFault("a multiplicity must be a whole number up to {}", max_periodicity);
        interactions.emplace_back(item).parameters = parameters;
    };

    if (item.form == Form::map) return add({static_cast<double>(tables.look_up_map(own_types))});
    if (item.form == Form::pair || item.form == Form::charged_pair) {
        // Both become C12, C6 and the product of the charges.
        const Parameters p =
            stated.empty() && item.form == Form::pair ? Parameters{} : read_parameters(function, stated);
        const bool is_charged = item.form == Form::charged_pair;
        const PairCoefficients pair = is_charged       ? tables.coefficients(p[3], p[4])
                                      : stated.empty() ? tables.one_four(own_types[0], own_types[1])
                                                       : tables.coefficients(p[0], p[1]);
        return add(
            {pair.repulsion, pair.attraction,
             is_charged ? p[0] * p[1] * p[2] : tables.fudge_qq() * charges[item.atoms[0]] * charges[item.atoms[1]]});
    }
    if (!stated.empty() || function.parameters == 0 || (section.types.empty() && item.form < Form::site_3))
        return add(read_parameters(function, stated));
    if (is_site(item.form)) {
        item.lacks_parameters = true;
        item.is_mirrored = function.number < 0;
        return add({});
    }
    std::ranges::for_each(tables.look_up(function, own_types), add);
}

void MoleculeType::read_exclusions(const Words& words) {
    for (const std::string_view word : std::span(words).subspan(1))
        exclusions.push_back({atom_numbered(words[0]), atom_numbered(word)});
}

/// The site's parents count alike under function type 1, by their masses under 2, and by the weights after them
/// under 3.
void MoleculeType::read_centre(const Words& words) {
    if (words.size() < 3 || !is_one_of(words[1], "1 2 3") || (words[1] == "3" && words.size() % 2 != 0))
        throw LineFault(
            "a line of [ virtual_sitesn ] needs the site, a function type from 1 to 3, and the atoms; under 3, each "
            "with a weight");
    VirtualSite site{{atom_numbered(words[0])}, {}};
    double total = 0;
    for (std::size_t k = 2; k < words.size(); ++k) {
        site.atoms.push_back(atom_numbered(words[k]));
        const double weight = words[1] == "1"   ? 1
                              : words[1] == "2" ? masses[site.atoms.back()]
                                                : real_from(words[++k], "a weight");
        site.weights.push_back({weight});
        total += weight;
    }
    if (total == 0) throw LineFault("the weights of this virtual site add up to zero");
    for (VirtualSite::Weights& weights : site.weights) weights.origin /= total;
    centres.push_back(std::move(site));
}

}  // namespace quadrel::md::gromacs
