#include "md/io/trajectory/dcd_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <utility>

namespace quadrel::md {

namespace {

constexpr double picoseconds_per_akma = 0.04888821;  // CHARMM's unit of time
constexpr std::int64_t largest_field = std::numeric_limits<std::int32_t>::max();
constexpr std::int32_t charmm_version = 24;

/// Appends a Fortran record, which has its length in bytes before and after it. Readers detect the byte order.
void append_record(std::string& out, std::string_view contents) {
    const std::array length{static_cast<std::int32_t>(contents.size())};
    out.append(bytes_of<std::int32_t>(length)).append(contents).append(bytes_of<std::int32_t>(length));
}

std::int32_t as_field(std::int64_t value) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, 0, largest_field));
}

}  // namespace

DcdWriter::DcdWriter(const std::filesystem::path& path, const System& system, FrameSpacing spacing, std::uint64_t kept)
    : TrajectoryWriter(path, kept), angstrom_(system.units.angstrom) {
    const bool has_cell = system.box.any_periodic();
    control_[dcd::has_cell] = has_cell ? 1 : 0;
    control_[dcd::version] = charmm_version;
    set_spacing(spacing);

    const std::array<std::int32_t, 1> title_lines{1};
    const std::array atoms{static_cast<std::int32_t>(system.size())};
    std::string header = control_record();
    append_record(header, fmt::format("{}{:{}}", bytes_of<std::int32_t>(title_lines), "REMARKS Written by Quadrel",
                                      dcd::title_bytes));
    append_record(header, bytes_of<std::int32_t>(atoms));
    if (kept == 0) {
        file().append(header);
        return;
    }
    constexpr std::streamoff before_control_words = 8;  // the record's length, and "CORD"
    std::ifstream(path, std::ios::binary)
        .seekg(before_control_words)
        .read(reinterpret_cast<char*>(control_.data()), sizeof control_);
    frames_ = static_cast<std::int64_t>((kept - header.size()) / dcd::frame_bytes(system.size(), has_cell));
    file().write_at(0, control_record());
}

/// Readers take the time of the first frame as the first step times the time step. So that step is counted in this
/// file's own time step, which an earlier stage need not have had.
void DcdWriter::set_spacing(FrameSpacing spacing) {
    const auto first_step = [&] { return spacing.dt > 0 ? std::round(spacing.first_time / spacing.dt) : 0; };
    if (std::max(static_cast<double>(spacing.steps), first_step()) > largest_field) {
        // Times stay true if steps too many for the header are counted in frames.
        spacing.dt *= static_cast<double>(std::exchange(spacing.steps, 1));
    }
    control_[dcd::steps_per_frame] = as_field(spacing.steps);
    control_[dcd::first_step] = static_cast<std::int32_t>(std::min<double>(first_step(), largest_field));
    control_[dcd::time_step] = std::bit_cast<std::int32_t>(static_cast<float>(spacing.dt / picoseconds_per_akma));
}

/// A frame has a record for each of x, y and z, so each piece goes to three places. The file has its new length only
/// with the last write.
void DcdWriter::append(const PiecewiseFrame& frame) {
    if (control_[dcd::has_cell] != 0) {
        const Vec3 lengths = frame.box.lengths() / angstrom_;
        const Vec3 cosines = cell_cosines(frame.box);
        const std::array cell{lengths.x, cosines.z, lengths.y, cosines.y, cosines.x, lengths.z};
        std::string record;
        append_record(record, bytes_of<double>(cell));
        file().append(record);
    }
    const std::array length{static_cast<std::int32_t>(frame.atoms * sizeof(float))};
    const std::uint64_t record_bytes = frame.atoms * sizeof(float) + 2 * sizeof length;
    std::array ends{file().size(), file().size() + record_bytes, file().size() + 2 * record_bytes};
    const auto write_piece = [&](std::size_t first, const std::vector<Vec3>& positions) {
        std::vector<float> coordinates(positions.size());
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::ranges::transform(positions, coordinates.begin(),
                                   [&](Vec3 position) { return static_cast<float>(position[axis] / angstrom_); });
            std::string bytes(first == 0 ? bytes_of<std::int32_t>(length) : "");
            bytes += bytes_of<float>(coordinates);
            if (first + positions.size() == frame.atoms) bytes += bytes_of<std::int32_t>(length);
            file().write_at(ends[axis], bytes);
            ends[axis] += bytes.size();
        }
    };
    in_standard_orientation(checked(frame, largest_float_coordinate)).for_each_piece(write_piece);
    ++frames_;
    file().write_at(0, control_record());
}

std::string DcdWriter::control_record() const {
    std::array words = control_;
    words[dcd::frame_count] = as_field(frames_);
    words[dcd::last_step] =
        as_field(words[dcd::first_step] + std::int64_t{as_field(frames_ - 1)} * words[dcd::steps_per_frame]);
    std::string record;
    append_record(record, std::string("CORD").append(bytes_of<std::int32_t>(words)));
    return record;
}

}  // namespace quadrel::md
