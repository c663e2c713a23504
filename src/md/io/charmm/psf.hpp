// A protein structure file (PSF) as it stands, in CHARMM's standard, EXT or XPLOR form, or in psfgen's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "md/io/common/fault_list.hpp"
#include "md/model/labels.hpp"
#include "md/model/topology.hpp"

namespace quadrel::md::charmm {

template <std::size_t count>
struct PsfTerm {
    AtomIds<count> atoms{};
    std::int64_t line = 0;
};

struct Psf {
    std::vector<std::string> types;  ///< by atom: a name in upper case, or in the standard form a number
    std::vector<double> charges;
    std::vector<double> masses;
    Labels labels;
    std::int64_t first_atom_line = 0;

    std::vector<PsfTerm<2>> bonds;
    std::vector<PsfTerm<3>> angles;
    std::vector<PsfTerm<4>> dihedrals;
    std::vector<PsfTerm<4>> impropers;
    std::vector<PsfTerm<8>> cross_terms;
    std::vector<AtomIds<2>> exclusions;   ///< beyond those that the bonds make
    std::vector<VirtualSite> lone_pairs;  ///< the first parent of each is its host
    std::vector<std::string> notes;
};

/// Throws InputError.
Psf read_psf(const std::filesystem::path& path);

}  // namespace quadrel::md::charmm
