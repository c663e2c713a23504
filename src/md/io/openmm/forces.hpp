#pragma once

#include <limits>
#include <optional>
#include <utility>

#include "md/io/common/structure.hpp"
#include "md/io/openmm/xml_file.hpp"

namespace quadrel::md {

// The parts of the reader of an OpenMM System. Each takes one element, and a Structure that has its particles.

inline constexpr std::int64_t largest_int = std::numeric_limits<std::int32_t>::max();

using NamedValues = std::vector<std::pair<std::string, double>>;

/// The attributes p1, p2 and so on; or a1, a2 and so on.
template <std::size_t count>
AtomIds<count> particles_of(const XmlElement& term, const Structure& structure, char letter = 'p') {
    AtomIds<count> atoms{};
    for (std::size_t k = 0; k < count; ++k) {
        const std::array<char, 3> key{letter, static_cast<char>('1' + k), '\0'};
        atoms[k] = term.index(key.data(), structure.size());
    }
    return atoms;
}

/// By the attribute that makes a force's terms periodic. Older versions lack it, and are not periodic.
inline Imaging imaging_by(const XmlElement& force, const char* key = "usesPeriodic") {
    return force.flag(key) ? Imaging::nearest : Imaging::none;
}

// bonded.cpp
void read_harmonic_bonds(const XmlElement& force, Structure& structure);
void read_harmonic_angles(const XmlElement& force, Structure& structure);
void read_periodic_torsions(const XmlElement& force, Structure& structure);
void read_rb_torsions(const XmlElement& force, Structure& structure);
void read_correction_maps(const XmlElement& force, Structure& structure);

// barostats.cpp
NamedValues barostat_parameters(const XmlElement& force);  ///< its global parameters, each with its default
void read_isotropic_barostat(const XmlElement& force, Structure& structure);
void read_membrane_barostat(const XmlElement& force, Structure& structure);
void read_anisotropic_barostat(const XmlElement& force, Structure& structure);

// custom.cpp
void read_custom_bonds(const XmlElement& force, Structure& structure);
void read_custom_angles(const XmlElement& force, Structure& structure);
void read_custom_torsions(const XmlElement& force, Structure& structure);
void read_custom_external(const XmlElement& force, Structure& structure);

// solvation.cpp
void read_obc_force(const XmlElement& force, Structure& structure);
void read_custom_born_force(const XmlElement& force, Structure& structure);

/// Those of a force that must have one for each of the System's.
std::vector<XmlElement> listed_particles(const XmlElement& force, const Structure& structure);

/// The NonbondedForce and the CustomNonbondedForce together give the types, the charges, the exclusions and the
/// settings. Returns whether they are periodic.
bool read_pair_forces(const std::optional<XmlElement>& standard, const std::optional<XmlElement>& custom,
                      Structure& structure);

/// Needs the constraints.
void read_virtual_sites(const std::vector<XmlElement>& particles, Structure& structure);

}  // namespace quadrel::md
