#include <fmt/core.h>

#include "md/io/common/term_forms.hpp"
#include "md/io/openmm/forces.hpp"

namespace quadrel::md {
namespace {

constexpr std::int64_t max_map_size = 1024;

}  // namespace

void read_harmonic_bonds(const XmlElement& force, Structure& structure) {
    const Imaging imaging = imaging_by(force);
    for (const XmlElement& bond : force.items("Bonds")) {
        structure.topology.bonds.push_back({particles_of<2>(bond, structure), bond.real("k"), bond.real("d"), imaging});
    }
}

void read_harmonic_angles(const XmlElement& force, Structure& structure) {
    const Imaging imaging = imaging_by(force);
    for (const XmlElement& angle : force.items("Angles")) {
        structure.topology.angles.push_back(
            {particles_of<3>(angle, structure), angle.real("k"), angle.real("a"), imaging});
    }
}

void read_periodic_torsions(const XmlElement& force, Structure& structure) {
    const Imaging imaging = imaging_by(force);
    for (const XmlElement& torsion : force.items("Torsions")) {
        const auto periodicity = static_cast<int>(torsion.integer("periodicity", 0, max_periodicity));
        structure.topology.torsions.push_back(
            {particles_of<4>(torsion, structure), torsion.real("k"), periodicity, torsion.real("phase"), imaging});
    }
}

void read_rb_torsions(const XmlElement& force, Structure& structure) {
    const Imaging imaging = imaging_by(force);
    for (const XmlElement& torsion : force.items("Torsions")) {
        std::array<double, 6> c{};
        for (std::size_t n = 0; n < c.size(); ++n) c[n] = torsion.real(fmt::format("c{}", n).c_str());
        add_ryckaert_bellemans(particles_of<4>(torsion, structure), c, imaging, structure.topology.torsions);
    }
}

void read_correction_maps(const XmlElement& force, Structure& structure) {
    const Imaging imaging = imaging_by(force);
    Topology& topology = structure.topology;
    const auto first_map = static_cast<std::uint32_t>(topology.maps.size());
    for (const XmlElement& element : force.items("Maps")) {
        CorrectionMap& map = topology.maps.emplace_back();
        map.size = static_cast<std::size_t>(element.integer("size", 3, max_map_size));
        for (const XmlElement& energy : element.children()) map.energies.push_back(energy.real("e"));
        if (map.energies.size() != map.size * map.size) {
            element.place().fail(fmt::format("a <Map> of size {} takes {} energies, not {}", map.size,
                                             map.size * map.size, map.energies.size()));
        }
    }
    for (const XmlElement& torsion : force.items("Torsions")) {
        const auto [a, b, c, d] = particles_of<4>(torsion, structure, 'a');
        const auto [e, f, g, h] = particles_of<4>(torsion, structure, 'b');
        const std::uint32_t map = first_map + torsion.index("map", topology.maps.size() - first_map);
        topology.torsion_pairs.push_back({{a, b, c, d, e, f, g, h}, map, imaging});
    }
}

}  // namespace quadrel::md
