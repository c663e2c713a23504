#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/array.hpp"
#include "quadrel/options.hpp"
#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

struct DopplerRequest {
    double frame_rate = 0;
    bool removes_mean = false;  ///< over the frames, as a wall filter
};

/// All that a scan file or a UFF file asks for, with its data.
struct Study {
    Scan scan;
    Array data;  ///< [frame, transmit, element, sample]
    bool has_frame_axis = false;

    /// The axes of the image and of its picture, if they are not those of `scan.grid`. A UFF scan that is turned, for
    /// one, is only a list of points there. This has the same points in the same order, as they lay before the turn.
    std::optional<Grid> layout;

    Options options;  ///< as far as the file states them
    std::optional<DopplerRequest> doppler;
    double dynamic_range = 60;  ///< of a picture, in dB
    std::size_t pictured_frame = 0;

    std::vector<std::filesystem::path> files;  ///< all that were read
    std::vector<std::string> notes;
};

/// What a UFF file has to bring, since no scan file does; and the settings of a scan file that bear on its waves.
struct UffNeeds {
    bool grid = true;
    bool carrier = true;
    std::optional<double> sound_speed{};
    TransmitWeights transmit_weights = TransmitWeights::beam;
};

// These throw InputError, naming the file, the place and the cause.
Study read_scan_file(const std::filesystem::path& path);
Study read_uff_file(const std::filesystem::path& path, const UffNeeds& needs = {});

bool is_uff_file(const std::filesystem::path& path);

}  // namespace quadrel::ultrasound
