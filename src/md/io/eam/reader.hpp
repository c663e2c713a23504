// The files of embedded-atom potentials, in DYNAMO's formats, as LAMMPS's manual describes them under pair_style eam.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/place.hpp"
#include "md/model/eam_potential.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

enum class EamStyle {
    funcfl,           ///< LAMMPS's eam: one element, with an effective charge in place of a pair potential
    setfl,            ///< eam/alloy: several elements, and all their pairs
    finnis_sinclair,  ///< eam/fs: the same, and the density depends on the element that gets it too
};

/// From the name of LAMMPS's pair style, which must be one of the three.
EamStyle eam_style_named(std::string_view name);

/// A file's numbers as they stand.
struct EamFile {
    struct Element {
        std::string name;  ///< empty in a funcfl file
        double mass = 0;
        EamPotential::Samples embedding;
        std::vector<EamPotential::Samples> densities;  ///< one, or for Finnis and Sinclair one for each element

        /// r phi(r) with each element up to this one. A funcfl file has the effective charge Z(r) here.
        std::vector<EamPotential::Samples> pairs;
    };

    std::filesystem::path path;
    EamStyle style = EamStyle::funcfl;
    std::string units;  ///< from the tag "UNITS:" in the title; empty if there is none
    double density_step = 0;
    double distance_step = 0;
    double cutoff = 0;
    std::vector<Element> elements;
};

/// Throws InputError.
EamFile read_eam_file(const std::filesystem::path& path, EamStyle style);

/// The element that a type of atom is. With no file, the type takes no part.
struct EamChoice {
    const EamFile* file = nullptr;
    std::size_t element = 0;

    bool operator==(const EamChoice&) const = default;
};

/// The only element of a funcfl file, whatever the name. Throws InputError at `place` if another file lacks the name.
EamChoice choose_element(const EamFile& file, std::string_view name, const Place& place);

/// What a file's units of length and energy are in the run's.
struct EamUnits {
    double length;
    double energy;
};

inline constexpr EamUnits metal_in_md_units{0.1, electronvolt};

/// The potential of the elements that are chosen, for each type. They are all of one file, or all of funcfl files.
/// Two types that `are_apart`, if that is given, add nothing to each other's density, and have no pair energy.
EamPotential combine_elements(std::span<const EamChoice> by_type, EamUnits units, const Place& place,
                              const std::function<bool(std::uint32_t, std::uint32_t)>& are_apart = {});

}  // namespace quadrel::md
