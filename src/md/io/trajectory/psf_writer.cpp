#include "md/io/trajectory/psf_writer.hpp"

#include <string>
#include <vector>

#include "md/io/common/atom_lines.hpp"
#include "md/io/trajectory/viewer_names.hpp"

namespace quadrel::md {

namespace {

// VMD reads at most seven characters of a residue number, and refuses a line of fewer than 50.
constexpr std::int64_t residues_per_segment = 9'999'999;
constexpr std::size_t bonds_per_line = 4;

void write_atoms(OutputFile& file, const System& system) {
    const Wrapping wrapping(system);
    const ViewerNames names(system, wrapping);
    file.append(fmt::format("{:10} !NATOM\n", system.size()));
    write_atom_lines(file, system.size(), [&](fmt::memory_buffer& text, std::size_t id) {
        const auto [residue, number, chain_id, stated_segment] = names.residue(id);
        const std::string segment_id = !stated_segment.empty() ? stated_segment
                                       : !chain_id.empty()
                                           ? chain_id
                                           : fmt::format("S{}", (number - 1) / residues_per_segment + 1);
        fmt::format_to(fmt::appender(text), "{:10} {:<8} {:<8} {:<8} {:<8} {:<6} {:14} {:14} {:7}\n", id + 1,
                       segment_id, (number - 1) % residues_per_segment + 1, residue, names.atom(id), names.type(id),
                       system.charges[id], system.masses[id], 0);
    });
}

/// A virtual site is bonded to its first parent, so that programs which go by bonds keep it with its molecule.
void write_bonds(OutputFile& file, const Topology& topology) {
    std::vector<AtomIds<2>> bonds = chemical_bonds(topology);
    for (const VirtualSite& site : topology.sites) bonds.push_back(ordered({site.atoms[0], site.atoms[1]}));
    sort_and_drop_repeats(bonds);
    file.append(fmt::format("\n{:10} !NBOND: bonds", bonds.size()));
    write_atom_lines(file, bonds.size(), [&](fmt::memory_buffer& text, std::size_t bond) {
        fmt::format_to(fmt::appender(text), "{}{:10}{:10}", bond % bonds_per_line == 0 ? "\n" : "", bonds[bond][0] + 1,
                       bonds[bond][1] + 1);
    });
    file.append(bonds.empty() ? "\n\n" : "\n");
}

}  // namespace

void write_psf(const std::filesystem::path& path, const System& system) {
    replace_file(path, [&](OutputFile& file) {
        file.append(fmt::format("PSF EXT NAMD\n\n{:10} !NTITLE\n REMARKS Written by Quadrel\n\n", 1));
        write_atoms(file, system);
        write_bonds(file, system.topology);
        for (const char* section :
             {"NTHETA: angles", "NPHI: dihedrals", "NIMPHI: impropers", "NDON: donors", "NACC: acceptors"}) {
            file.append(fmt::format("\n{:10} !{}\n\n", 0, section));
        }
    });
}

}  // namespace quadrel::md
