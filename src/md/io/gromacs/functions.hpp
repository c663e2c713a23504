// The sections of a GROMACS molecule that list interactions, and the function types of each that Quadrel has.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "md/io/common/fault_list.hpp"

namespace quadrel::md::gromacs {

/// Each form has a table of types of its own, in which lines without parameters are looked up.
enum class Form : std::uint8_t {
    bond,
    quartic_bond,
    connection,  ///< makes exclusions, and has no energy
    spring,      ///< harmonic, and makes no exclusions
    pair,
    charged_pair,
    constraint,
    loose_constraint,  ///< makes no exclusions
    settle,
    angle,
    cosine_angle,
    urey_bradley,
    restricted_angle,
    dihedral,
    improper,
    ryckaert_bellemans,
    periodic_improper,
    fourier,
    map,
    position_restraint,
    flat_bottom_restraint,
    dihedral_restraint,
    site_1,
    site_2,
    site_2fd,
    site_3,
    site_3fd,
    site_3fad,
    site_3out,
    site_4fdn,
};

inline bool is_site(Form form) {
    return form >= Form::site_1;
}

/// In GROMACS's order and units: nm, degrees and kJ/mol. Those of the state B are not kept.
using Parameters = std::array<double, 6>;

struct Section {
    std::string_view name;
    std::string_view types;  ///< the section that has its types; empty if there is none
    std::size_t atoms;
    std::string_view others;  ///< the names of the function types that Quadrel lacks, as "3 Morse,4 cubic"
};

struct Function {
    std::string_view section;
    int number;
    Form form;
    std::size_t parameters;
};

/// Names of sections are compared as GROMACS does: in lower case, and without - and _.
std::string plain_name(std::string_view name);

/// By the plain name of the section itself, or else of its types. Null if there is none.
const Section* section_named(std::string_view name);
const Section* section_of_types(std::string_view name);

/// Null for a function type that Quadrel lacks.
const Function* find_function(const Section& section, std::int64_t number);

/// Throws a LineFault that names such a type.
const Function& require_function(const Section& section, std::int64_t number);

/// The first of `words`, as many as the function takes. Throws LineFault.
Parameters read_parameters(const Function& function, std::span<const std::string_view> words);

}  // namespace quadrel::md::gromacs
