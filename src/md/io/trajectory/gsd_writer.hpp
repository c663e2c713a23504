#pragma once

#include <string>
#include <vector>

#include "md/io/trajectory/trajectory_writer.hpp"

namespace quadrel::md {

/// Writes HOOMD-blue's GSD: version 2.0 of the file layer, with the schema "hoomd" 1.4. Every frame has the step, the
/// time (as log/time), the box, and each atom's position and image. The first also has the types, masses, charges,
/// diameters and bonds.
///
/// The format wants each atom inside a box that is centred on the origin. So the frames must be unwrapped: the writer
/// wraps each atom by itself, and keeps in its image what that took off.
class GsdWriter final : public TrajectoryWriter {
public:
    /// `system` must outlive this.
    GsdWriter(const std::filesystem::path& path, const System& system, std::uint64_t kept = 0);

    /// A named array of one frame.
    struct Chunk {
        std::uint16_t id = 0;  ///< the place of its name in the file's list
        std::uint8_t type = 0;
        std::uint64_t rows = 0;
        std::uint32_t columns = 0;
        std::uint64_t size = 0;  ///< in bytes
        std::string bytes{};     ///< empty if they are written a piece at a time
    };

private:
    /// Where the file's index says that a chunk lies.
    struct IndexEntry {
        std::uint64_t frame;
        std::uint64_t rows;
        std::uint64_t location;
        std::uint32_t columns;
        std::uint16_t id;
        std::uint8_t type;
        std::uint8_t flags;
    };

    void append(const PiecewiseFrame& frame) override;

    /// Gives the chunks of the next frame their places, and enters them in `index_`. If that outgrows its room in the
    /// file, a larger one gets a place after the chunks.
    void lay_out(const std::vector<Chunk>& chunks);

    [[nodiscard]] std::string header() const;
    [[nodiscard]] std::string whole_index() const;  ///< with zeros in the room that is left

    const System& system_;
    std::uint64_t frames_ = 0;
    std::vector<IndexEntry> index_;
    std::uint64_t index_location_;
    std::uint64_t index_room_;  ///< in entries
    std::uint64_t end_;         ///< of the file, once all that is laid out is written
};

}  // namespace quadrel::md
