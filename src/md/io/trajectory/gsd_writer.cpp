// A GSD file has a header, a list of names, an index, and the chunks of data that the index points to. A frame counts
// once the index has it, so its chunks are written first. The index lies in a block of fixed size; when that is full, a
// larger one is appended and the header then points there. At every moment the file is one that readers open.
#include "md/io/trajectory/gsd_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "md/model/molecules.hpp"

namespace quadrel::md {
namespace {

using Chunk = GsdWriter::Chunk;

constexpr std::uint64_t header_bytes = 256;
constexpr std::uint64_t bytes_per_name = 64;
constexpr std::uint64_t first_index_room = 128;

/// Within a frame the index must be sorted by id, so these are in the order in which they are written.
enum ChunkId : std::uint16_t {
    step_chunk,
    box_chunk,
    position_chunk,
    image_chunk,
    time_chunk,
    dimensions_chunk,
    count_chunk,
    types_chunk,
    typeid_chunk,
    mass_chunk,
    charge_chunk,
    diameter_chunk,
    bond_count_chunk,
    bond_types_chunk,
    bond_typeid_chunk,
    bond_group_chunk
};
constexpr std::array chunk_names{"configuration/step",
                                 "configuration/box",
                                 "particles/position",
                                 "particles/image",
                                 "log/time",
                                 "configuration/dimensions",
                                 "particles/N",
                                 "particles/types",
                                 "particles/typeid",
                                 "particles/mass",
                                 "particles/charge",
                                 "particles/diameter",
                                 "bonds/N",
                                 "bonds/types",
                                 "bonds/typeid",
                                 "bonds/group"};

/// The format's number for each type of item.
template <class Number>
constexpr std::uint8_t type_code = 0;
template <>
constexpr std::uint8_t type_code<std::uint8_t> = 1;
template <>
constexpr std::uint8_t type_code<std::uint32_t> = 3;
template <>
constexpr std::uint8_t type_code<std::uint64_t> = 4;
template <>
constexpr std::uint8_t type_code<std::int8_t> = 5;
template <>
constexpr std::uint8_t type_code<std::int32_t> = 7;
template <>
constexpr std::uint8_t type_code<float> = 9;
template <>
constexpr std::uint8_t type_code<double> = 10;

template <class Number>
Chunk empty_chunk(ChunkId id, std::size_t rows, std::size_t columns) {
    return {id, type_code<Number>, rows, static_cast<std::uint32_t>(columns), rows * columns * sizeof(Number)};
}

template <class Number>
Chunk chunk_of(ChunkId id, const std::vector<Number>& numbers, std::size_t columns = 1) {
    Chunk chunk = empty_chunk<Number>(id, numbers.size() / columns, columns);
    chunk.bytes = bytes_of<Number>(numbers);
    return chunk;
}

/// A row for each name, filled up with zeros.
Chunk chunk_of_names(ChunkId id, const std::vector<std::string>& names) {
    const std::size_t width = std::ranges::max(names, {}, &std::string::size).size() + 1;
    std::vector<std::int8_t> letters(names.size() * width);
    for (std::size_t row = 0; row < names.size(); ++row) std::ranges::copy(names[row], &letters[row * width]);
    return chunk_of(id, letters, width);
}

/// Viewers draw an atom at this size: that of its hard core, or else its sigma.
std::vector<float> drawn_diameters(const System& system) {
    const double of_a_point = atom_size(system) / 2;
    std::vector<float> diameters;
    for (std::size_t id = 0; id < system.size(); ++id) {
        const LennardJones& own = system.force_field.pair(system.types[id], system.types[id]);
        const double core = system.drawn_diameters().empty() ? 0 : system.drawn_diameters()[id];
        diameters.push_back(static_cast<float>(core > 0 ? core : own.acts() ? own.sigma : of_a_point));
    }
    return diameters;
}

/// What never changes. Readers take it from the first frame.
void add_constant_chunks(const System& system, std::vector<Chunk>& chunks) {
    const auto as_floats = [](const std::vector<double>& values) {
        return std::vector<float>(values.begin(), values.end());
    };
    chunks.push_back(chunk_of(dimensions_chunk, std::vector{static_cast<std::uint8_t>(system.dimensions)}));
    chunks.push_back(chunk_of(count_chunk, std::vector{static_cast<std::uint32_t>(system.size())}));
    chunks.push_back(chunk_of_names(types_chunk, system.force_field.type_names));
    chunks.push_back(chunk_of(typeid_chunk, system.types));
    chunks.push_back(chunk_of(mass_chunk, as_floats(system.masses)));
    chunks.push_back(chunk_of(charge_chunk, as_floats(system.charges)));
    chunks.push_back(chunk_of(diameter_chunk, drawn_diameters(system)));

    std::vector<std::uint32_t> ends;
    for (const auto& [a, b] : chemical_bonds(system.topology)) ends.insert(ends.end(), {a, b});
    if (ends.empty()) return;
    chunks.push_back(chunk_of(bond_count_chunk, std::vector{static_cast<std::uint32_t>(ends.size() / 2)}));
    chunks.push_back(chunk_of_names(bond_types_chunk, {"bond"}));
    chunks.push_back(chunk_of(bond_typeid_chunk, std::vector<std::uint32_t>(ends.size() / 2)));
    chunks.push_back(chunk_of(bond_group_chunk, ends, 2));
}

/// The format has no open axes, and needs a box. A frame that has no periodic axis gets a cube around all its atoms.
/// The others are shifted, so that the middle of the box comes to the origin.
PiecewiseFrame with_box_on_origin(const System& system, PiecewiseFrame frame) {
    if (!frame.box.any_periodic()) {
        const double margin = atom_size(system);
        double reach = margin;
        frame.for_each_piece([&](std::size_t /*first*/, const std::vector<Vec3>& positions) {
            for (const Vec3& position : positions) reach = std::max(reach, norm(position) + margin);
        });
        frame.box = {Box::orthorhombic(2 * Vec3{reach, reach, reach}).vectors, {}};
        return frame;
    }
    const Vec3 corner = project(reciprocal(frame.box.vectors), system.corner);
    Vec3 middle;
    for (int axis = 0; axis < system.dimensions; ++axis)
        middle[axis] = 0.5 + (frame.box.periodic[axis] ? 0 : corner[axis]);
    const Vec3 shift = combine(frame.box.vectors, middle);
    return in_standard_orientation(frame.with([shift](std::size_t /*first*/, std::vector<Vec3>& positions) {
        for (Vec3& position : positions) position -= shift;
    }));
}

/// Some atoms' rows of the chunks of positions and of images.
struct AtomRows {
    std::vector<float> positions;
    std::vector<std::int32_t> images;
};

AtomRows rows_of(const Box& box, const std::vector<Vec3>& atoms) {
    // Rounding to single precision must not take an atom onto a face, which HOOMD-blue counts as outside.
    constexpr double within = 0.5 - 2e-7;
    constexpr double most_laps = std::numeric_limits<std::int32_t>::max();
    const Mat3 to_fractions = reciprocal(box.vectors);
    AtomRows rows;
    for (const Vec3& unwrapped : atoms) {
        Vec3 fractions = project(to_fractions, unwrapped);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double laps = box.periodic[axis] ? std::floor(fractions[axis] + 0.5) : 0;
            if (box.periodic[axis]) fractions[axis] = std::clamp(fractions[axis] - laps, -within, within);
            rows.images.push_back(static_cast<std::int32_t>(std::clamp(laps, -most_laps, most_laps)));
        }
        const Vec3 wrapped = combine(box.vectors, fractions);
        for (const double part : {wrapped.x, wrapped.y, wrapped.z}) rows.positions.push_back(static_cast<float>(part));
    }
    return rows;
}

/// The chunks of positions and of images are left empty.
std::vector<Chunk> chunks_of(const System& system, const PiecewiseFrame& frame, bool is_first) {
    const auto& [a, b, c] = frame.box.vectors;
    const std::vector<double> box{a.x, b.y, system.dimensions == 2 ? 0 : c.z, b.x / b.y, c.x / c.z, c.y / c.z};
    std::vector<Chunk> chunks{chunk_of(step_chunk, std::vector{static_cast<std::uint64_t>(frame.step)}),
                              chunk_of(box_chunk, std::vector<float>(box.begin(), box.end())),
                              empty_chunk<float>(position_chunk, frame.atoms, 3),
                              empty_chunk<std::int32_t>(image_chunk, frame.atoms, 3),
                              chunk_of(time_chunk, std::vector{frame.time})};
    if (is_first) add_constant_chunks(system, chunks);
    return chunks;
}

std::string padded(std::string bytes, std::size_t size) {
    bytes.resize(size);
    return bytes;
}

std::string name_list() {
    std::string names;
    for (const char* name : chunk_names) names.append(name).push_back('\0');
    return padded(names, chunk_names.size() * bytes_per_name);
}

}  // namespace

GsdWriter::GsdWriter(const std::filesystem::path& path, const System& system, std::uint64_t kept)
    : TrajectoryWriter(path, kept),
      system_(system),
      index_location_(header_bytes + name_list().size()),
      index_room_(first_index_room),
      end_(index_location_ + index_room_ * sizeof(IndexEntry)) {
    static_assert(sizeof(IndexEntry) == 32);
    if (kept == 0) {
        file().append(header() + name_list() + whole_index());
        return;
    }

    // The file's own index may tell of frames beyond `kept`. The sizes of chunks do not depend on their numbers, so the
    // index of the frames that are kept is laid out again.
    const PiecewiseFrame blank{system.box, system.size(), {}};
    if (end_ < kept) lay_out(chunks_of(system, blank, true));
    for (const std::vector<Chunk> later = chunks_of(system, blank, false); end_ < kept;) lay_out(later);
    file().write_at(index_location_, whole_index());
    file().write_at(0, header());
}

void GsdWriter::append(const PiecewiseFrame& frame) {
    const PiecewiseFrame centred = with_box_on_origin(system_, checked(frame, largest_float_coordinate));
    const std::vector<Chunk> chunks = chunks_of(system_, centred, frames_ == 0);
    std::array<std::uint64_t, chunk_names.size()> ends{};  // by id: how far each chunk is written
    const auto add_to = [&](std::uint16_t id, std::string_view bytes) {
        file().write_at(ends[id], bytes);
        ends[id] += bytes.size();
    };
    for (std::uint64_t start = end_; const Chunk& chunk : chunks) {
        ends[chunk.id] = std::exchange(start, start + chunk.size);
        add_to(chunk.id, chunk.bytes);
    }
    centred.for_each_piece([&](std::size_t /*first*/, const std::vector<Vec3>& positions) {
        const AtomRows rows = rows_of(centred.box, positions);
        add_to(position_chunk, bytes_of<float>(rows.positions));
        add_to(image_chunk, bytes_of<std::int32_t>(rows.images));
    });

    const std::uint64_t index_was_at = index_location_;
    const std::size_t earlier_entries = index_.size();
    lay_out(chunks);
    if (index_location_ != index_was_at) {
        file().append(whole_index());
        file().write_at(0, header());
    } else {
        file().write_at(index_location_ + earlier_entries * sizeof(IndexEntry),
                        bytes_of<IndexEntry>(std::span(index_).subspan(earlier_entries)));
    }
}

void GsdWriter::lay_out(const std::vector<Chunk>& chunks) {
    for (const Chunk& chunk : chunks) {
        index_.push_back({frames_, chunk.rows, end_, chunk.columns, chunk.id, chunk.type, 0});
        end_ += chunk.size;
    }
    ++frames_;
    if (index_.size() <= index_room_) return;
    index_room_ *= 2;
    index_location_ = std::exchange(end_, end_ + index_room_ * sizeof(IndexEntry));
}

std::string GsdWriter::header() const {
    constexpr std::uint64_t magic = 0x65DF65DF65DF65DF;
    constexpr std::array<std::uint32_t, 2> versions{1U << 16 | 4U, 2U << 16};  // of the schema, and of the file layer
    const std::array<std::uint64_t, 5> places{magic, index_location_, index_room_, header_bytes, chunk_names.size()};
    return padded(std::string(bytes_of<std::uint64_t>(places)).append(bytes_of<std::uint32_t>(versions)) +
                      padded("Quadrel", bytes_per_name) + "hoomd",
                  header_bytes);
}

std::string GsdWriter::whole_index() const {
    return padded(std::string(bytes_of<IndexEntry>(index_)), index_room_ * sizeof(IndexEntry));
}

}  // namespace quadrel::md
