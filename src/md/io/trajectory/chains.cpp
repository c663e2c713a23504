#include "md/io/trajectory/chains.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "base/words.hpp"

namespace quadrel::md {
namespace {

/// The largest model of water has five sites.
constexpr std::size_t most_atoms_of_water = 5;

constexpr int sulphur = 16;

/// For each residue, whether it carries on the chain of the one before it.
std::vector<bool> find_continuations(const System& system, std::size_t residues) {
    std::vector<bool> continues(residues);
    const Labels& labels = system.labels;
    if (labels.atoms.empty()) return continues;
    const std::vector<AtomIds<2>> bonds = bonded_pairs(system.topology);
    for (const auto& [a, b] : bonds) {
        const auto [first, second] = std::minmax(labels.atoms[a].residue, labels.atoms[b].residue);
        const bool is_disulphide = labels.atoms[a].atomic_number == sulphur && labels.atoms[b].atomic_number == sulphur;
        if (second == first + 1 && !is_disulphide) continues[second] = true;
    }
    for (std::size_t residue = 1; residue < residues; ++residue) {
        const bool has_same_name = labels.residues[residue].chain == labels.residues[residue - 1].chain;
        continues[residue] = has_same_name && (continues[residue] || bonds.empty());
    }
    return continues;
}

/// What a run of residues holds.
struct ChainSpan {
    std::size_t first_residue = 0;
    std::size_t end_residue = 0;
    std::size_t atoms = 0;
    std::size_t last_atom = 0;
    bool has_solute = false;  ///< a molecule that is neither solvent nor a lone atom

    [[nodiscard]] bool is_small() const { return end_residue == first_residue + 1 && atoms <= most_atoms_of_water; }
};

}  // namespace

Chains::Chains(const System& system, const Wrapping& wrapping)
    : residue_of_(system.size()),
      number_of_(system.labels.atoms.empty() ? wrapping.molecules().size() : system.labels.residues.size()),
      ends_at_(system.size()),
      letters_("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789") {
    const Labels& labels = system.labels;
    const Molecules& molecules = wrapping.molecules();
    if (labels.atoms.empty() && molecules.size() == system.size()) {  // lone atoms, of which there may be millions
        std::iota(residue_of_.begin(), residue_of_.end(), 0);
        return;
    }

    const std::vector<bool> continues = find_continuations(system, number_of_.size());
    std::vector<ChainSpan> chains;
    std::vector<std::size_t> chain_of;  // by residue
    for (std::size_t residue = 0; residue < continues.size(); ++residue) {
        if (!continues[residue]) chains.push_back({residue});
        chains.back().end_residue = residue + 1;
        chain_of.push_back(chains.size() - 1);
    }
    for (std::uint32_t molecule = 0; molecule < molecules.size(); ++molecule) {
        const std::span<const std::uint32_t> ids = molecules.atoms_of(molecule);
        for (const std::uint32_t id : ids) {
            residue_of_[id] = labels.atoms.empty() ? molecule : labels.atoms[id].residue;
            ChainSpan& chain = chains[chain_of[residue_of_[id]]];
            ++chain.atoms;
            chain.last_atom = std::max<std::size_t>(chain.last_atom, id);
            chain.has_solute = chain.has_solute || (ids.size() > 1 && !wrapping.is_solvent(molecule));
        }
    }

    std::uint32_t given = 0;
    for (std::size_t index = 0; index < chains.size(); ++index) {
        const ChainSpan& chain = chains[index];
        const bool next_is_small = index + 1 == chains.size() || chains[index + 1].is_small();
        if (chain.atoms > 0 && !(chain.is_small() && next_is_small)) ends_at_[chain.last_atom] = true;

        const std::string_view stated = labels.atoms.empty() ? "" : trimmed(labels.residues[chain.first_residue].chain);
        if (!stated.empty() && letters_.size() > 1) std::erase(letters_, stated[0]);
        if (!stated.empty() || !chain.has_solute || chain.is_small()) continue;
        std::ranges::fill(std::span(number_of_).first(chain.end_residue).subspan(chain.first_residue), ++given);
    }
}

std::string Chains::given_name(std::size_t id) const {
    const std::uint32_t number = number_of_[residue_of_[id]];
    if (number == 0) return {};
    const std::size_t round = (number - 1) / letters_.size();
    const std::string letter(1, letters_[(number - 1) % letters_.size()]);
    return round == 0 ? letter : letter + '_' + std::to_string(round);
}

}  // namespace quadrel::md
