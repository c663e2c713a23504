#include "md/io/trajectory/dcd_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>
#include <utility>

#include "md/io/trajectory/dcd_layout.hpp"
#include "md/io/trajectory/viewer_frame.hpp"
#include "quadrel/error.hpp"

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

}  // namespace

DcdWriter::DcdWriter(const std::filesystem::path& path, const System& system, FrameSpacing spacing, std::uint64_t kept)
    : file_(path, kept),
      spacing_(spacing),
      angstrom_(system.units.angstrom),
      has_cell_(system.box.any_periodic()),
      wrapping_(system) {
    // Times stay true if steps too many for the header are counted in frames.
    if (std::max(spacing.steps, spacing.first_step) > largest_field) {
        spacing_ = {1, static_cast<double>(spacing.steps) * spacing.dt, spacing.first_step / spacing.steps};
    }

    const std::array<std::int32_t, 1> title_lines{1};
    const std::array atoms{static_cast<std::int32_t>(system.size())};
    std::string header = control_record();
    append_record(header, fmt::format("{}{:{}}", bytes_of<std::int32_t>(title_lines), "REMARKS Written by Quadrel",
                                      dcd::title_bytes));
    append_record(header, bytes_of<std::int32_t>(atoms));
    if (kept == 0) file_.append(header);

    frames_ = static_cast<std::int64_t>((file_.size() - header.size()) / dcd::frame_bytes(system.size(), has_cell_));
    file_.overwrite(0, control_record());
}

void DcdWriter::write_frame(const Box& box, std::vector<Vec3> positions) {
    const ViewerFrame view(wrapping_, box, std::move(positions), angstrom_);
    std::array<std::vector<float>, 3> coordinates;
    for (std::vector<float>& axis : coordinates) axis.reserve(view.positions.size());
    for (std::size_t atom = 0; atom < view.positions.size(); ++atom) {
        const Vec3 r = view.positions[atom];
        if (!(norm(r) < std::numeric_limits<float>::max())) {
            throw RunError(fmt::format("the position of atom {} in frame {} is not finite", atom + 1, frames_));
        }
        for (std::size_t axis = 0; axis < 3; ++axis) coordinates[axis].push_back(static_cast<float>(r[axis]));
    }

    frame_.clear();
    const std::array cell{view.lengths.x, view.cosines.z, view.lengths.y,
                          view.cosines.y, view.cosines.x, view.lengths.z};
    if (has_cell_) append_record(frame_, bytes_of<double>(cell));
    for (const std::vector<float>& axis : coordinates) append_record(frame_, bytes_of<float>(axis));
    file_.append(frame_);
    ++frames_;
    file_.overwrite(0, control_record());
}

std::string DcdWriter::control_record() const {
    const auto field = [](std::int64_t value) {
        return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, 0, largest_field));
    };
    std::array<std::int32_t, dcd::control_words> words{};
    words[dcd::frame_count] = field(frames_);
    words[dcd::steps_per_frame] = field(spacing_.steps);
    words[dcd::first_step] = field(spacing_.first_step);
    words[dcd::last_step] = field(field(spacing_.first_step) + field(frames_ - 1) * spacing_.steps);
    words[dcd::time_step] = std::bit_cast<std::int32_t>(static_cast<float>(spacing_.dt / picoseconds_per_akma));
    words[dcd::has_cell] = has_cell_ ? 1 : 0;
    words[dcd::version] = charmm_version;

    std::string record;
    append_record(record, std::string("CORD").append(bytes_of<std::int32_t>(words)));
    return record;
}

}  // namespace quadrel::md
