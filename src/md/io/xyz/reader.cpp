#include "md/io/xyz/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text_file.hpp"
#include "md/io/xyz/header.hpp"
#include "md/io/xyz/velocities.hpp"

namespace quadrel::md {
namespace {

constexpr std::int64_t max_frames = 1'000'000;

/// Puts the values into this order. An empty column stays so.
template <typename T>
void reorder(std::vector<T>& column, const std::vector<std::uint32_t>& order) {
    const std::vector<T> before = column;
    for (std::size_t atom = 0; atom < column.size(); ++atom) column[atom] = before[order[atom]];
}

/// Of length 1, and at right angles to the other rows that are not zero.
Vec3 missing_direction(const Mat3& vectors, std::size_t axis) {
    const Vec3 a = vectors[(axis + 1) % 3];
    const Vec3 b = vectors[(axis + 2) % 3];
    Vec3 direction = cross(a, b);
    if (a == Vec3{} || b == Vec3{}) {
        const Vec3 only = a + b;
        for (std::size_t trial = 0; trial < 3 && direction == Vec3{}; ++trial) {
            Vec3 along{};
            along[(axis + trial) % 3] = 1;
            direction = cross(cross(only, along), only);
        }
    }
    return direction / norm(direction);
}

/// Reads one frame. The file stands at its first line.
class FrameReader {
public:
    FrameReader(TextFile& file, const Units& units, bool is_system)
        : file_(file), units_(units), is_system_(is_system) {}

    void read() {
        const std::size_t count = read_count();
        if (!file_.next_line()) fail_cut(count);
        header_place_ = file_.place();
        header_ = parse_xyz_header(file_.line(), header_place_);
        set_box(header_.box, header_place_);

        while (frame_.size() < count) {
            if (!file_.next_words()) fail_cut(count);
            check_width(header_.columns, count);
            read_atom(header_.columns);
        }
    }

    [[nodiscard]] std::size_t size() const { return frame_.size(); }

    /// For the frame that is used.
    Structure finish() && {
        if (size() > 1 && numbered_rows_ == size()) {
            header_place_.fail(
                "the rows seem to be number, type and position; name the columns on this line, as in "
                "Properties=id:I:1:species:S:1:pos:R:3");
        }
        frame_.corner = units_.angstrom * header_.origin;
        note_unused(header_.columns, header_place_);
        if (const auto frozen = std::count(frame_.frozen.begin(), frame_.frozen.end(), true); frozen > 0) {
            frame_.notes.push_back(
                header_place_.say(fmt::format("the file freezes {} of its {} atoms", frozen, size())));
        }
        sort_by_id();
        if (units_ == md_units) {
            refuse_other_lengths();
            settle_velocity_unit(frame_, header_, header_place_);
        }
        return std::move(frame_);
    }

private:
    void refuse_other_lengths() const {
        if (!is_one_of(header_.units, "nm nanometer nanometers pm bohr lj si cgs electron micro nano")) return;
        header_place_.refuse(fmt::format("an XYZ file in the units {}", quote(header_.units)),
                             R"(under units = "md" its lengths must be in Å)");
    }

    /// OVITO keeps the order of a LAMMPS dump, which changes from frame to frame, and a data file is read by rising id.
    void sort_by_id() {
        if (std::ranges::is_sorted(ids_)) return;
        std::vector<std::uint32_t> order(size());
        std::iota(order.begin(), order.end(), 0);
        const auto id_of = [&](std::uint32_t row) { return ids_[row]; };
        std::ranges::sort(order, {}, id_of);
        if (std::ranges::adjacent_find(order, {}, id_of) != order.end()) return;  // they identify something else
        [&](auto&... columns) { (reorder(columns, order), ...); }(frame_.types, frame_.positions, frame_.velocities,
                                                                  frame_.momenta, frame_.spins, frame_.masses,
                                                                  frame_.charges, frame_.diameters, frame_.frozen);
        frame_.notes.push_back(header_place_.say("the atoms are put in the order of their ids"));
    }

    std::size_t read_count() {
        const std::optional<std::int64_t> count = parse_integer(file_.words()[0]);
        if (!count) file_.place().fail("an XYZ file starts with the number of atoms, not " + quote(file_.line()));
        if (*count < 1) file_.place().fail(fmt::format("there must be at least 1 atom, not {}", *count));
        require_room_for(static_cast<double>(*count), file_.place());
        return static_cast<std::size_t>(*count);
    }

    [[noreturn]] void fail_cut(std::size_t count) const {
        file_.place().fail(fmt::format("the file ends after {} of {} atoms; it is cut short, or the count is wrong",
                                       frame_.size(), count));
    }

    void set_box(Box box, const Place& place) {
        for (Vec3& vector : box.vectors) vector = units_.angstrom * vector;
        if (!box.any_periodic() && !spans_volume(box.vectors)) return;

        // ASE writes a slab or a wire with no vector along its open axes.
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (box.periodic[axis] || box.vectors[axis] != Vec3{}) continue;
            box.vectors[axis] = missing_direction(box.vectors, axis);
            frame_.notes.push_back(place.say(fmt::format(
                "Lattice vector {} is zero; volume and pressure are for a length of 1 along that axis", axis + 1)));
        }
        if (!spans_volume(box.vectors)) place.fail("the Lattice has no volume: its three vectors must be independent");
        frame_.box = box;
    }

    void check_width(const XyzColumns& columns, std::size_t count) {
        const std::size_t width = file_.words().size();
        if (width == columns.count) return;
        if (width > columns.count && !columns.declared) {
            has_undeclared_columns_ = true;
            const Words& words = file_.words();
            const bool is_numbered = parse_integer(words[0]) == static_cast<std::int64_t>(size() + 1);
            if (is_numbered && parse_integer(words[1]) && !parse_integer(words[2])) ++numbered_rows_;
            return;
        }
        file_.place().fail(fmt::format("atom {} of {} has {} columns, but {} {}: {}", frame_.size() + 1, count, width,
                                       columns.declared ? "Properties lists" : "a species and a position take",
                                       columns.count, quote(file_.line())));
    }

    void read_atom(const XyzColumns& columns) {
        frame_.types.push_back(find_species(*columns.species));
        frame_.positions.push_back(units_.angstrom * file_.vector(*columns.position, "a coordinate"));
        if (columns.velocity) {
            frame_.velocities.push_back(units_.angstrom * file_.vector(*columns.velocity, "a velocity"));
        }
        if (columns.momentum) {
            const double scale = units_ == md_units ? ase_velocity * units_.angstrom : 1;
            frame_.momenta.push_back(scale * file_.vector(*columns.momentum, "a momentum"));
        }
        if (columns.spin) frame_.spins.push_back(file_.vector(*columns.spin, "an angular velocity"));
        if (columns.charge) frame_.charges.push_back(file_.real(*columns.charge, "a charge"));
        if (columns.mass) {
            const double mass = file_.real(*columns.mass, "a mass");
            if (mass < 0 || (mass == 0 && is_system_)) {  // a run's final state has zero for a frozen atom
                file_.place_of(*columns.mass).fail(fmt::format("a mass must be positive, not {}", mass));
            }
            frame_.masses.push_back(mass);
        }
        if (columns.diameter) frame_.diameters.push_back(read_size(*columns.diameter, "a diameter"));
        if (columns.radius) frame_.diameters.push_back(2 * read_size(*columns.radius, "a radius"));
        if (const auto id = columns.id ? parse_integer(file_.words()[*columns.id]) : std::nullopt) {
            if (ids_.size() + 1 == size()) ids_.push_back(*id);
        } else {
            ids_.clear();
        }
        if (!columns.masks.empty()) frame_.frozen.push_back(false);
        for (const XyzProperty& mask : columns.masks) read_mask(mask);
        if (!is_system_) return;
        for (const XyzProperty& property : columns.unsupported) require_unset(property);
    }

    /// ASE's `move_mask` and VASP's `selective_dynamics` are true where an atom moves, and the others where it does
    /// not.
    void read_mask(const XyzProperty& mask) {
        const bool flag_of_frozen = is_one_of(mask.name, "fixed frozen");
        std::size_t frozen_axes = 0;
        for (std::size_t word = mask.first_word; word < mask.first_word + mask.width; ++word) {
            const std::optional<bool> flag = parse_xyz_flag(file_.words()[word]);
            if (!flag)
                file_.place_of(word).fail(
                    fmt::format("{} takes T or F, not {}", mask.name, quote(file_.words()[word])));
            frozen_axes += *flag == flag_of_frozen ? 1 : 0;
        }
        if (frozen_axes == 0) return;
        if (frozen_axes < mask.width) {
            file_.place_of(mask.first_word)
                .refuse(fmt::format("an atom that {} holds along some axes only", mask.name));
        }
        frame_.frozen.back() = true;
    }

    /// ASE writes _ for an atom that has no bonds.
    void require_unset(const XyzProperty& property) const {
        for (const std::string_view word : std::span(file_.words()).subspan(property.first_word, property.width)) {
            if (word == "_" || parse_real(word) == 0) continue;
            file_.place_of(property.first_word)
                .refuse(fmt::format("the column {}", quote(property.name)),
                        "the atoms of an XYZ file are round, and have no dipoles or bonds. To run them so, rename it");
        }
    }

    [[nodiscard]] double read_size(std::size_t word, std::string_view what) const {
        const double size = file_.real(word, what);
        if (size < 0) file_.place_of(word).fail(fmt::format("{} must be zero or positive, not {}", what, size));
        return units_.angstrom * size;
    }

    std::uint32_t find_species(std::size_t word) {
        const std::string_view name = file_.words()[word];
        if (const auto found = index_of_.find(name); found != index_of_.end()) return found->second;
        if (index_of_.size() == max_types) {
            file_.place_of(word).fail(fmt::format("there are more species than the limit of {}", max_types));
        }
        frame_.species.push_back({std::string(name), file_.place_of(word), std::nullopt});
        return index_of_.emplace(name, index_of_.size()).first->second;
    }

    void note_unused(const XyzColumns& columns, const Place& place) {
        if (!columns.unused.empty()) {
            const Words names(columns.unused.begin(), columns.unused.end());
            frame_.notes.push_back(place.say("columns not used: " + quote_list(names, "and")));
        }
        if (has_undeclared_columns_) {
            frame_.notes.push_back(place.say("columns after the position are not used, as no Properties names them"));
        }
    }

    TextFile& file_;
    Units units_;
    bool is_system_;  ///< the file is the whole system, and not only its coordinates
    XyzHeader header_;
    Place header_place_;
    Structure frame_;
    std::vector<std::int64_t> ids_;  ///< of all atoms, or empty
    std::size_t numbered_rows_ = 0;  ///< of a plain file, that start with their own number and another integer
    std::map<std::string, std::uint32_t, std::less<>> index_of_;
    bool has_undeclared_columns_ = false;
};

Structure read_last_frame(const std::filesystem::path& path, const Units& units, bool is_system) {
    TextFile file(path);
    if (!file.next_words()) Place{path.string()}.fail("the file is empty");
    std::optional<FrameReader> reader;  // only one frame is in memory at a time
    reader.emplace(file, units, is_system).read();

    std::int64_t frames = 1;
    for (; file.next_words(); ++frames) {
        if (is_one_of(file.words()[0], "VEC1 Vector1")) {
            file.place().refuse("a box that follows the atoms", "write it on the second line, as Lattice");
        }
        if (file.words().size() > 3 || !parse_integer(file.words()[0])) {
            file.place().fail(fmt::format("the count of atoms is {}, but more lines follow them: {}", reader->size(),
                                          quote(file.line())));
        }
        if (frames == max_frames) file.place().fail(fmt::format("there are more frames than the limit of {}", frames));
        reader.emplace(file, units, is_system).read();
    }
    Structure frame = std::move(*reader).finish();
    if (frames > 1)
        frame.notes.push_back(Place{path.string()}.say(fmt::format("the last of {} frames is used", frames)));
    frame.files = {path};
    return frame;
}

}  // namespace

Structure read_xyz(const std::filesystem::path& path, const Units& units) {
    return read_last_frame(path, units, true);
}

Structure read_xyz_frame(const std::filesystem::path& path, const Units& units) {
    return read_last_frame(path, units, false);
}

}  // namespace quadrel::md
