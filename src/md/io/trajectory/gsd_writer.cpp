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
Chunk chunk_of(ChunkId id, const std::vector<Number>& numbers, std::size_t columns = 1) {
    return {id, type_code<Number>, numbers.size() / columns, static_cast<std::uint32_t>(columns),
            std::string(bytes_of<Number>(numbers))};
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
void centre_box_on_origin(const System& system, Frame& frame) {
    if (!frame.box.any_periodic()) {
        double reach = atom_size(system);
        for (const Vec3& position : frame.positions) reach = std::max(reach, norm(position) + atom_size(system));
        frame.box = {Box::orthorhombic(2 * Vec3{reach, reach, reach}).vectors, {}};
        return;
    }
    const Vec3 corner = project(reciprocal(frame.box.vectors), system.corner);
    Vec3 middle;
    for (int axis = 0; axis < system.dimensions; ++axis)
        middle[axis] = 0.5 + (frame.box.periodic[axis] ? 0 : corner[axis]);
    const Vec3 shift = combine(frame.box.vectors, middle);
    for (Vec3& position : frame.positions) position -= shift;
    frame = in_standard_orientation(std::move(frame));
}

std::vector<Chunk> chunks_of(const System& system, Frame frame, bool is_first) {
    centre_box_on_origin(system, frame);
    const auto& [a, b, c] = frame.box.vectors;
    const std::vector<double> box{a.x, b.y, system.dimensions == 2 ? 0 : c.z, b.x / b.y, c.x / c.z, c.y / c.z};

    // Rounding to single precision must not take an atom onto a face, which HOOMD-blue counts as outside.
    constexpr double within = 0.5 - 2e-7;
    constexpr double most_laps = std::numeric_limits<std::int32_t>::max();
    const Mat3 to_fractions = reciprocal(frame.box.vectors);
    std::vector<float> positions;
    std::vector<std::int32_t> images;
    for (const Vec3& unwrapped : frame.positions) {
        Vec3 fractions = project(to_fractions, unwrapped);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double laps = frame.box.periodic[axis] ? std::floor(fractions[axis] + 0.5) : 0;
            if (frame.box.periodic[axis]) fractions[axis] = std::clamp(fractions[axis] - laps, -within, within);
            images.push_back(static_cast<std::int32_t>(std::clamp(laps, -most_laps, most_laps)));
        }
        const Vec3 wrapped = combine(frame.box.vectors, fractions);
        for (const double part : {wrapped.x, wrapped.y, wrapped.z}) positions.push_back(static_cast<float>(part));
    }

    std::vector<Chunk> chunks{chunk_of(step_chunk, std::vector{static_cast<std::uint64_t>(frame.step)}),
                              chunk_of(box_chunk, std::vector<float>(box.begin(), box.end())),
                              chunk_of(position_chunk, positions, 3), chunk_of(image_chunk, images, 3),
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
    const Frame blank{system.box, std::vector<Vec3>(system.size())};
    if (end_ < kept) lay_out(chunks_of(system, blank, true));
    for (const std::vector<Chunk> later = chunks_of(system, blank, false); end_ < kept;) lay_out(later);
    file().write_at(index_location_, whole_index());
    file().write_at(0, header());
}

void GsdWriter::write(Frame frame) {
    require_within(largest_float_coordinate, frame);
    const std::vector<Chunk> chunks = chunks_of(system_, std::move(frame), frames_ == 0);
    const std::uint64_t index_was_at = index_location_;
    const std::size_t earlier_entries = index_.size();
    lay_out(chunks);

    std::string bytes;
    for (const Chunk& chunk : chunks) bytes += chunk.bytes;
    if (index_location_ != index_was_at) {
        file().append(bytes + whole_index());
        file().write_at(0, header());
    } else {
        file().append(bytes);
        file().write_at(index_location_ + earlier_entries * sizeof(IndexEntry),
                        bytes_of<IndexEntry>(std::span(index_).subspan(earlier_entries)));
    }
}

void GsdWriter::lay_out(const std::vector<Chunk>& chunks) {
    for (const Chunk& chunk : chunks) {
        index_.push_back({frames_, chunk.rows, end_, chunk.columns, chunk.id, chunk.type, 0});
        end_ += chunk.bytes.size();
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
