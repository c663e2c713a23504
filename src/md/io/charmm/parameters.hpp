// CHARMM's parameter (.prm), topology (.rtf) and stream (.str) files, and its rules for looking parameters up in them.
// Numbers are as the files have them, in Å, degrees and kcal/mol. Names of types are in upper case.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/io/charmm/conditions.hpp"
#include "md/io/common/fault_list.hpp"

namespace quadrel::md::charmm {

inline constexpr double kilocalorie = 4.184;  // in kJ
inline constexpr double angstrom = 0.1;       // in nm

inline constexpr std::size_t max_stream_depth = 16;

using Types = std::vector<std::string>;

/// U = constant (x - rest)^2, with no half.
struct Spring {
    double constant = 0;
    double rest = 0;
};

struct Bend {
    Spring angle;
    Spring urey_bradley;
};

/// U = constant (1 + cos(multiplicity phi - phase)); or with a multiplicity of zero, constant (phi - phase)^2.
struct Twist {
    double constant = 0;
    int multiplicity = 0;
    double phase = 0;
};

/// U = depth ((distance / r)^12 - 2 (distance / r)^6).
struct Well {
    double depth = 0;
    double distance = 0;
};

struct Wells {
    Well usual;
    Well one_four;
};

struct Grid {
    std::size_t size = 0;
    std::vector<double> energies;
};

/// Keys have the direction that sorts first, except those of `maps`.
struct Parameters {
    std::map<std::int64_t, std::string> numbered_types;  ///< from MASS lines
    std::map<Types, Spring> bonds;
    std::map<Types, Bend> angles;
    std::map<Types, std::vector<Twist>> dihedrals;
    std::map<Types, std::vector<Twist>> impropers;
    std::map<Types, Grid> maps;
    std::map<Types, Wells> wells;  ///< of one type with itself, or of two by NBFIX
    double coulomb_14 = 1;         ///< E14FAC

    std::vector<std::filesystem::path> files;
    Variables variables;  ///< as the scripts so far have left them

    /// Adds a file's parameters, which replace earlier ones for the same types. Its faults go into the list.
    void read(const std::filesystem::path& path, FaultList& faults);

    // These throw LineFault if there is nothing for the types.
    [[nodiscard]] const Spring& bond(const Types& types) const;
    [[nodiscard]] const Bend& angle(const Types& types) const;
    [[nodiscard]] const std::vector<Twist>& dihedral(const Types& types) const;
    [[nodiscard]] const std::vector<Twist>& improper(const Types& types) const;
    [[nodiscard]] const Grid& map(const Types& types) const;
    [[nodiscard]] Wells pair(const std::string& a, const std::string& b) const;
};

/// The direction of `types` that sorts first.
Types in_order(Types types);

std::string upper_case(std::string_view text);

}  // namespace quadrel::md::charmm
