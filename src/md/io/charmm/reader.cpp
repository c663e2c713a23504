#include "md/io/charmm/reader.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/words.hpp"
#include "md/io/charmm/parameters.hpp"
#include "md/io/charmm/psf.hpp"
#include "md/io/common/pair_coefficients.hpp"
#include "md/io/common/term_forms.hpp"

namespace quadrel::md {

namespace charmm {

namespace {

PairCoefficients coefficients_of(Well well) {
    const double sixth_power = std::pow(angstrom * well.distance, 6);
    return {kilocalorie * well.depth * sixth_power * sixth_power, 2 * kilocalorie * well.depth * sixth_power};
}

class StructureBuilder {
public:
    StructureBuilder(const std::filesystem::path& path, Psf psf, const Parameters& parameters, FaultList& faults)
        : file_(path.string()), psf_(std::move(psf)), parameters_(parameters), faults_(faults) {}

    Structure build() && {
        topology_.sites = std::move(psf_.lone_pairs);
        is_lone_pair_ = topology_.site_flags(psf_.types.size());
        add_atoms();
        add_bonded_terms();
        faults_.report();
        add_pairs();
        faults_.look_for(Place{file_}, [&] { add_exclusions(); });
        faults_.report();
        structure_.charges = std::move(psf_.charges);
        structure_.masses = std::move(psf_.masses);
        structure_.labels = std::move(psf_.labels);
        structure_.notes = std::move(psf_.notes);
        return std::move(structure_);
    }

private:
    void add_atoms() {
        std::map<std::string, std::uint32_t> indices;
        for (std::uint32_t id = 0; id < psf_.types.size(); ++id) {
            const auto [entry, is_new] =
                indices.try_emplace(psf_.types[id], static_cast<std::uint32_t>(indices.size()));
            structure_.types.push_back(entry->second);
            const auto place = [&] { return Place{file_, psf_.first_atom_line + id}; };
            if (is_lone_pair_[id] != (psf_.masses[id] == 0))
                faults_.add(place(), is_lone_pair_[id] ? "a lone pair must have no mass"
                                                       : "this atom has no mass, and is no lone pair");
            if (is_new) add_species(psf_.types[id], place());
        }
    }

    /// CHARMM's standard form has numbers for types, which the MASS lines name.
    void add_species(std::string name, const Place& place) {
        if (structure_.species.size() == max_types)
            place.fail(fmt::format("the system has over {} atom types", max_types));
        const std::optional<std::int64_t> number =
            parameters_.wells.contains({name}) ? std::nullopt : parse_integer(name);
        if (number && parameters_.numbered_types.contains(*number)) name = parameters_.numbered_types.at(*number);
        structure_.species.push_back({name, place, {}});
        is_known_.push_back(parameters_.wells.contains({name}));
        if (is_known_.back()) return;
        faults_.add(place, parse_integer(name)
                               ? fmt::format("no MASS line has the type number {}; add the .rtf that the PSF was made "
                                             "with, or save it as XPLOR",
                                             name)
                               : fmt::format("the parameters do not have the type {}; is a .prm or .str file missing?",
                                             quote(name)));
    }

    /// Calls `add` with the atoms of each term and what `look_up` finds for their types. A type that is not known at
    /// all has been reported once.
    template <std::size_t count, class Value>
    void for_each(const std::vector<PsfTerm<count>>& terms, const Value& (Parameters::*look_up)(const Types&) const,
                  auto add) {
        std::map<AtomIds<count>, const Value*> found;
        for (const PsfTerm<count>& term : terms) {
            AtomIds<count> species{};
            std::ranges::transform(term.atoms, species.begin(), [&](std::uint32_t id) { return structure_.types[id]; });
            const auto [entry, is_new] = found.try_emplace(species, nullptr);
            if (is_new && std::ranges::all_of(species, [&](std::uint32_t index) { return is_known_[index]; })) {
                Types names;
                for (const std::uint32_t index : species) names.push_back(structure_.species[index].name);
                faults_.look_for({file_, term.line},
                                 [&, entry = entry] { entry->second = &(parameters_.*look_up)(names); });
            }
            if (entry->second != nullptr) add(term.atoms, *entry->second);
        }
    }

    void add_spring(AtomIds<2> atoms, Spring spring, bool is_chemical) {
        topology_.bonds.push_back({atoms, 2 * kilocalorie * spring.constant / (angstrom * angstrom),
                                   angstrom * spring.rest, Imaging::nearest, false, is_chemical});
    }

    void add_twists(AtomIds<4> atoms, const std::vector<Twist>& twists) {
        for (const auto& [constant, multiplicity, phase] : twists) {
            if (constant == 0) continue;
            if (multiplicity == 0) {
                topology_.impropers.push_back({atoms, 2 * kilocalorie * constant, radians_per_degree * phase});
            } else {
                topology_.torsions.push_back({atoms, kilocalorie * constant, multiplicity, radians_per_degree * phase});
            }
        }
    }

    void add_bonded_terms() {
        // A bond to a lone pair only serves to draw it.
        std::erase_if(psf_.bonds, [&](const PsfTerm<2>& bond) {
            return is_lone_pair_[bond.atoms[0]] || is_lone_pair_[bond.atoms[1]];
        });
        for_each(psf_.bonds, &Parameters::bond,
                 [&](AtomIds<2> atoms, Spring spring) { add_spring(atoms, spring, true); });
        for_each(psf_.angles, &Parameters::angle, [&](AtomIds<3> atoms, const Bend& bend) {
            topology_.angles.push_back(
                {atoms, 2 * kilocalorie * bend.angle.constant, radians_per_degree * bend.angle.rest});
            if (bend.urey_bradley.constant != 0) add_spring({atoms[0], atoms[2]}, bend.urey_bradley, false);
        });
        for_each(psf_.dihedrals, &Parameters::dihedral, std::bind_front(&StructureBuilder::add_twists, this));
        for_each(psf_.impropers, &Parameters::improper, std::bind_front(&StructureBuilder::add_twists, this));
        std::map<const Grid*, std::uint32_t> indices;
        for_each(psf_.cross_terms, &Parameters::map, [&](AtomIds<8> atoms, const Grid& grid) {
            if (grid.energies.size() != grid.size * grid.size) return;  // which its reader has reported
            const auto [entry, is_new] = indices.try_emplace(&grid, static_cast<std::uint32_t>(indices.size()));
            if (is_new) topology_.maps.push_back(map_from_grid(grid.energies, grid.size, kilocalorie));
            topology_.torsion_pairs.push_back({atoms, entry->second});
        });
    }

    void add_pairs() {
        const std::vector<Species>& species = structure_.species;
        for (std::uint32_t a = 0; a < species.size(); ++a) {
            for (std::uint32_t b = a; b < species.size(); ++b) {
                const Wells wells = parameters_.pair(species[a].name, species[b].name);
                structure_.forces.pairs[{a, b}] = coefficients_of(wells.usual).stated(species[b].place);
                one_four_[{a, b}] = coefficients_of(wells.one_four);
            }
        }
    }

    /// Atoms up to two bonds apart are excluded, and a lone pair shares that with its host. Those three apart are 1-4
    /// pairs.
    void add_exclusions() {
        std::vector<AtomIds<2>> bonds;
        for (const PsfTerm<2>& bond : psf_.bonds) bonds.push_back(bond.atoms);
        const std::vector<std::vector<AtomIds<2>>> pairs = pairs_by_bonds(bonds, structure_.size(), 3);

        std::map<std::uint32_t, std::vector<std::uint32_t>> families;  // of each host: itself and its lone pairs
        for (const VirtualSite& site : topology_.sites)
            families.try_emplace(site.atoms[1], std::vector{site.atoms[1]}).first->second.push_back(site.atoms[0]);
        const auto family_of = [&](const std::uint32_t& id) {
            const auto found = families.find(id);
            return found != families.end() ? std::span<const std::uint32_t>(found->second) : std::span(&id, 1);
        };
        const auto exclude = [&](const AtomIds<2>& pair) {
            for (const std::uint32_t a : family_of(pair[0])) {
                for (const std::uint32_t b : family_of(pair[1])) topology_.exclusions.push_back({a, b});
            }
        };
        for (const auto& [host, family] : families) {
            if (family.size() > most_excluded / 10) throw LineFault("atom {} has too many lone pairs", host + 1);
            exclude({host, host});
        }
        std::ranges::for_each(pairs[0], exclude);
        std::ranges::for_each(pairs[1], exclude);

        std::set<AtomIds<2>> listed;
        for (const AtomIds<2>& pair : psf_.exclusions) listed.insert(topology_.exclusions.emplace_back(ordered(pair)));
        for (const auto& [a, b] : pairs[2]) {
            if (listed.contains({a, b})) continue;
            const PairCoefficients pair = one_four_.at(type_pair(structure_.types[a], structure_.types[b]));
            topology_.scaled_pairs.push_back(
                {{a, b}, pair.repulsion, pair.attraction, parameters_.coulomb_14 * psf_.charges[a] * psf_.charges[b]});
        }
    }

    std::string file_;
    Psf psf_;
    const Parameters& parameters_;
    FaultList& faults_;
    Structure structure_;
    Topology& topology_ = structure_.topology;
    std::vector<bool> is_lone_pair_;
    std::vector<bool> is_known_;  ///< by species
    std::map<TypePair, PairCoefficients> one_four_;
};

}  // namespace

}  // namespace charmm

Structure read_charmm_system(const std::filesystem::path& path, const Companions& companions) {
    charmm::Psf psf = charmm::read_psf(path);
    if (companions.parameters.empty())
        Place{path.string()}.fail(
            "a PSF has no force field; name its .prm and .str files with `parameters` in [system]");
    FaultList faults;
    charmm::Parameters parameters;
    for (const auto& file : companions.parameters) parameters.read(file.value, faults);

    Structure structure = charmm::StructureBuilder(path, std::move(psf), parameters, faults).build();
    structure.files = {path};
    std::ranges::copy(parameters.files, std::back_inserter(structure.files));
    structure.family = ForceFieldFamily::charmm;
    structure.forces.switch_shape = SwitchShape::charmm_force;
    structure.lacks_box = true;
    return structure;
}

}  // namespace quadrel::md
