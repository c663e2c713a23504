#include "md/io/xyz/writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "md/io/common/atom_lines.hpp"
#include "md/io/common/elements.hpp"
#include "md/model/wrapping.hpp"

namespace quadrel::md {

namespace {

bool varies_within_a_species(const System& system, const std::vector<double>& values) {
    std::vector<std::optional<double>> first(system.force_field.type_count());
    for (std::size_t atom = 0; atom < values.size(); ++atom) {
        std::optional<double>& expected = first[system.types[atom]];
        if (!expected) expected = values[atom];
        if (*expected != values[atom]) return true;
    }
    return false;
}

/// Then they are the species: to other programs, a force field's types mean nothing, or the wrong element.
bool has_elements(const System& system) {
    const auto is_known = [](const AtomLabel& atom) { return !element_symbol(atom.atomic_number).empty(); };
    const auto known = static_cast<std::size_t>(std::ranges::count_if(system.labels.atoms, is_known));
    return known + system.topology.sites.size() >= system.size();
}

std::string_view element_or_dummy(const AtomLabel& atom) {
    const std::string_view symbol = element_symbol(atom.atomic_number);
    return symbol.empty() ? "X" : symbol;
}

/// What the first column has for each atom.
class SpeciesColumn {
public:
    explicit SpeciesColumn(const System& system) : system_(system), is_by_element_(has_elements(system)) {
        for (const std::string& name : system.force_field.type_names) type_names_.push_back(as_column(name));
    }

    [[nodiscard]] bool is_by_element() const { return is_by_element_; }

    std::string_view operator[](std::size_t atom) const {
        return is_by_element_ ? element_or_dummy(system_.labels.atoms[atom]) : type_names_[system_.types[atom]];
    }

private:
    const System& system_;
    bool is_by_element_;
    std::vector<std::string> type_names_;
};

std::string describe_box(const Box& box, Vec3 corner, double angstrom) {
    std::string text;
    if (box.has_cell()) {
        std::vector<double> numbers;
        for (const Vec3& vector : box.vectors) {
            numbers.insert(numbers.end(), {vector.x / angstrom, vector.y / angstrom, vector.z / angstrom});
        }
        text = fmt::format("Lattice=\"{}\" ", fmt::join(numbers, " "));

        // Along the periodic axes atoms are wrapped into a box that starts at zero. Along the others walls may stand.
        Vec3 fractions = project(reciprocal(box.vectors), corner);
        for (std::size_t axis = 0; axis < 3; ++axis) fractions[axis] = box.periodic[axis] ? 0 : fractions[axis];
        const Vec3 origin = Vec3{} + combine(box.vectors, fractions) / angstrom;
        if (origin != Vec3{}) text += fmt::format("Origin=\"{} {} {}\" ", origin.x, origin.y, origin.z);
    }
    const auto flag = [&](std::size_t axis) { return box.periodic[axis] ? 'T' : 'F'; };
    return text + fmt::format("pbc=\"{} {} {}\"", flag(0), flag(1), flag(2));
}

}  // namespace

void write_xyz(const std::filesystem::path& path, const System& system, const Box& box, State state,
               std::span<const Vec3> spins) {
    const SpeciesColumn species(system);
    const bool by_element = species.is_by_element();
    const bool with_masses = !by_element && varies_within_a_species(system, system.masses);
    const bool with_charges = !by_element && varies_within_a_species(system, system.charges);
    const bool with_diameters = varies_within_a_species(system, system.drawn_diameters());
    const double angstrom = system.units.angstrom;
    Wrapping(system).apply(box, state.positions);
    replace_file(path, [&](OutputFile& file) {
        file.append(fmt::format("{}\n{} Properties=species:S:1:pos:R:3:velo:R:3{}{}{}{}\n", system.size(),
                                describe_box(box, system.corner, angstrom), with_masses ? ":masses:R:1" : "",
                                with_charges ? ":charges:R:1" : "", with_diameters ? ":diameter:R:1" : "",
                                spins.empty() ? "" : ":omega:R:3"));
        write_atom_lines(file, system.size(), [&](fmt::memory_buffer& text, std::size_t atom) {
            const Vec3 r = state.positions[atom] / angstrom;
            const Vec3 v = state.velocities[atom] / angstrom;
            const fmt::appender out(text);
            fmt::format_to(out, FMT_COMPILE("{} {} {} {} {} {} {}"), species[atom], r.x, r.y, r.z, v.x, v.y, v.z);
            if (with_masses) fmt::format_to(out, " {}", system.masses[atom]);
            if (with_charges) fmt::format_to(out, " {}", system.charges[atom]);
            if (with_diameters) fmt::format_to(out, " {}", system.drawn_diameters()[atom] / angstrom);
            if (!spins.empty()) fmt::format_to(out, " {} {} {}", spins[atom].x, spins[atom].y, spins[atom].z);
            text.push_back('\n');
        });
    });
}

void append_xyz_frame(OutputFile& file, const System& system, const PiecewiseFrame& frame) {
    const SpeciesColumn species(system);
    const bool with_diameters = varies_within_a_species(system, system.drawn_diameters());
    const double angstrom = system.units.angstrom;
    const auto in_file = [&](double length) { return static_cast<float>(length / angstrom); };

    std::string text = fmt::format("{}\n{} Properties=species:S:1:pos:R:3{} Step={} Time={:#.15g}\n", system.size(),
                                   describe_box(frame.box, system.corner, angstrom),
                                   with_diameters ? ":diameter:R:1" : "", frame.step, frame.time);
    const auto out = std::back_inserter(text);
    frame.for_each_piece([&](std::size_t first, const std::vector<Vec3>& positions) {
        for (std::size_t atom = first; atom < first + positions.size(); ++atom) {
            const Vec3 r = positions[atom - first];
            fmt::format_to(out, FMT_COMPILE("{} {} {} {}"), species[atom], in_file(r.x), in_file(r.y), in_file(r.z));
            if (with_diameters) fmt::format_to(out, " {}", in_file(system.drawn_diameters()[atom]));
            text.push_back('\n');
        }
        file.append(text);
        text.clear();
    });
}

}  // namespace quadrel::md
