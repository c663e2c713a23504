#include "quadrel/beamform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_names.hpp"
#include "base/output_check.hpp"
#include "beamform/display/envelope.hpp"
#include "beamform/display/pictures.hpp"
#include "beamform/model/low_pass.hpp"
#include "beamform/model/scan_check.hpp"
#include "device/choice.hpp"
#include "formats/npy.hpp"
#include "quadrel/beamformer.hpp"

namespace quadrel::ultrasound {

namespace fs = std::filesystem;

namespace {

/// "a.npy" and "power" give "a.power.npy".
fs::path beside(const fs::path& path, const char* label) {
    return fs::path(path).replace_extension(label) += path.extension();
}

/// Those of Doppler are empty if there is none, and so are all for a picture that is not asked for.
struct OutputNames {
    OutputNames(const fs::path& path, bool has_doppler) : main(path) {
        if (!has_doppler || path.empty()) return;
        velocity = beside(path, "velocity");
        power = beside(path, "power");
    }

    fs::path main;
    fs::path velocity;
    fs::path power;
};

fs::path default_image_path(fs::path scan_file) {
    scan_file = without_gz(scan_file);
    if (scan_file.extension() == ".toml" || scan_file.extension() == ".uff") scan_file.replace_extension();
    return scan_file += ".image.npy";
}

/// Throws InputError if one would take the place of an input, of another, or of a file of another kind.
std::vector<fs::path> list_outputs(const OutputNames& arrays, const OutputNames& pictures,
                                   const std::vector<fs::path>& inputs) {
    std::vector<fs::path> outputs;
    std::set<fs::path> targets;
    for (const auto& [names, format] : {std::pair{arrays, npy_format}, {pictures, png_format}}) {
        for (const fs::path& output : {names.main, names.velocity, names.power}) {
            if (output.empty()) continue;
            check_output(output, format, inputs);
            if (!targets.insert(weakly_canonical(absolute(output))).second) {
                throw InputError(
                    fmt::format("writing {} would overwrite another result; choose another name", output.string()));
            }
            outputs.push_back(output);
        }
    }
    return outputs;
}

const Grid& layout_of(const Study& study) {
    return study.layout ? *study.layout : study.scan.grid;
}

Extents shape_of_images(const Study& study) {
    Extents shape = layout_of(study).shape();
    if (study.has_frame_axis) shape.insert(shape.begin(), study.data.shape[0]);
    return shape;
}

Array form_images(Beamformer& beamformer, std::span<const std::byte> frames, const Extents& shape) {
    const auto type = beamformer.precision() == "double" ? Array::Type::float64 : Array::Type::float32;
    Array images = Array::zeros(type, beamformer.is_complex(), shape, "the image");
    beamformer.run(frames, images.bytes);
    if (const std::optional<Extents> indices = images.find_non_finite()) {
        throw InputError(fmt::format("the image overflows at [{}]; scale the data down", fmt::join(*indices, ", ")));
    }
    return images;
}

/// An RF image on a grid that is too coarse for its oscillations has lost its envelope. The frame is then summed once
/// more, as IQ. For that the centre frequency need only be about right, so the data's own serves if none is given.
std::vector<double> pictured_envelope(const Study& study, const Array& images, Options options) {
    const Grid& layout = layout_of(study);
    const Recording& recording = study.scan.recording;
    if (images.is_complex || recording.samples <= LowPass::padding)
        return envelope_of(images, study.pictured_frame, layout);

    const double rate = recording.sampling_frequency;
    const double frequency =
        recording.center_frequency > 0
            ? recording.center_frequency
            : std::clamp(mean_frequency(study.data, study.pictured_frame, rate), rate / 500, rate / 3);
    if (resolves_rf(layout, study.scan.sound_speed / frequency))
        return envelope_of(images, study.pictured_frame, layout);

    Scan as_iq = study.scan;
    as_iq.recording.demodulate = true;
    as_iq.recording.center_frequency = frequency;
    options.log = {};  // all has been said of the first sum
    Beamformer beamformer(as_iq, options);
    const std::size_t bytes = beamformer.frame_bytes();
    const std::span frame = std::span(study.data.bytes).subspan(study.pictured_frame * bytes, bytes);
    return envelope_of(form_images(beamformer, frame, layout.shape()), 0, layout);
}

}  // namespace

BeamformResult beamform(const fs::path& scan_file, const Options& options, const BeamformOptions& beamform_options) {
    Study study = is_uff_file(scan_file) ? read_uff_file(scan_file) : read_scan_file(scan_file);
    Scan& scan = study.scan;
    scan.f_number = beamform_options.f_number.value_or(scan.f_number);
    for (const std::string& note : study.notes) tell(options, "note: " + note);
    const fs::path& image = beamform_options.image;
    const OutputNames arrays(image.empty() ? default_image_path(scan_file) : image, study.doppler.has_value());
    const OutputNames pictures(beamform_options.picture, study.doppler.has_value());
    const std::vector<fs::path> outputs = list_outputs(arrays, pictures, study.files);

    std::optional<Painter> painter;
    try {
        check_scan(scan);
        if (!pictures.main.empty()) painter.emplace(layout_of(study), study.dynamic_range);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", scan_file.string(), error.what()));
    }
    const Options chosen = overriding(options, study.options);
    Beamformer beamformer(scan, chosen, beamform_options.profile ? Profiling::on : Profiling::off);
    const Array images = form_images(beamformer, study.data.bytes, shape_of_images(study));
    std::optional<Picture> b_mode;
    if (painter) b_mode = painter->b_mode(pictured_envelope(study, images, chosen));

    write_npy(arrays.main, images);
    if (b_mode) write_png(pictures.main, *b_mode);
    if (study.doppler) {
        const Flow flow = estimate_flow(images, scan, *study.doppler);
        tell(options, fmt::format("velocities wrap round at {:.3g} m/s", flow.nyquist_velocity));
        write_npy(arrays.velocity, flow.velocity, layout_of(study).shape());
        write_npy(arrays.power, flow.power, layout_of(study).shape());
        if (painter) write_png(pictures.velocity, painter->velocity(flow));
        if (painter) write_png(pictures.power, painter->power(flow));
    }
    return {beamformer.device(), beamformer.precision(), images.shape, outputs,
            beamform_options.profile ? std::optional(beamformer.profile()) : std::nullopt};
}

}  // namespace quadrel::ultrasound
