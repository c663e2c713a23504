#include "quadrel/beamform.hpp"

#include <fmt/format.h>

#include "base/file_names.hpp"
#include "base/npy.hpp"
#include "beamform/display/envelope.hpp"
#include "beamform/display/pictures.hpp"
#include "beamform/model/scan_check.hpp"
#include "device/choice.hpp"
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

std::vector<fs::path> list_outputs(const OutputNames& arrays, const OutputNames& pictures,
                                   std::vector<fs::path> taken) {
    std::vector<fs::path> outputs{arrays.main,   arrays.velocity,   arrays.power,
                                  pictures.main, pictures.velocity, pictures.power};
    std::erase(outputs, fs::path());
    for (const fs::path& output : outputs) {
        for (const fs::path& other : taken) {
            if (weakly_canonical(absolute(output)) != weakly_canonical(absolute(other))) continue;
            throw InputError(
                fmt::format("{} would overwrite an input or another result; choose another name", output.string()));
        }
        taken.push_back(output);
    }
    return outputs;
}

Array form_images(Beamformer& beamformer, const Study& study) {
    Extents shape = study.scan.grid.shape();
    if (study.has_frame_axis) shape.insert(shape.begin(), study.data.shape[0]);
    const auto type = beamformer.precision() == "double" ? Array::Type::float64 : Array::Type::float32;
    Array images = Array::zeros(type, beamformer.is_complex(), shape, "the image");
    beamformer.run(study.data.bytes, images.bytes);
    if (const std::optional<Extents> indices = images.find_non_finite()) {
        throw InputError(fmt::format("the image overflows at [{}]; scale the data down", fmt::join(*indices, ", ")));
    }
    return images;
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
        if (!pictures.main.empty()) painter.emplace(scan.grid, study.dynamic_range);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", scan_file.string(), error.what()));
    }
    if (painter && aliases_rf(scan)) {
        tell(options,
             "warning: the grid's steps in depth are over a quarter of a wavelength, so the picture of this RF will "
             "have streaks; make them finer, or set demodulate = true");
    }
    Beamformer beamformer(scan, overriding(options, study.options),
                          beamform_options.profile ? Profiling::on : Profiling::off);
    const Array images = form_images(beamformer, study);

    write_npy(arrays.main, images);
    if (painter) write_png(pictures.main, painter->b_mode(envelope_of(images, study.pictured_frame, scan.grid)));
    if (study.doppler) {
        const Flow flow = estimate_flow(images, scan, *study.doppler);
        tell(options, fmt::format("velocities wrap round at {:.3g} m/s", flow.nyquist_velocity));
        write_npy(arrays.velocity, flow.velocity, scan.grid.shape());
        write_npy(arrays.power, flow.power, scan.grid.shape());
        if (painter) write_png(pictures.velocity, painter->velocity(flow));
        if (painter) write_png(pictures.power, painter->power(flow));
    }
    return {beamformer.device(), beamformer.precision(), images.shape, outputs,
            beamform_options.profile ? std::optional(beamformer.profile()) : std::nullopt};
}

}  // namespace quadrel::ultrasound
