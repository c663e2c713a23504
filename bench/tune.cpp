// Times the engine over skins and tile sizes: the measurements behind neighbour/preferences.cpp.
//
//     quadrel_tune RUN.toml --device cuda --skins 0.3 0.4 0.5 --tiles 256 512 1024

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <chrono>

#include "device/catalogue.hpp"
#include "md/engine/driver/device_engine.hpp"
#include "md/input/run_spec.hpp"
#include "quadrel/error.hpp"

namespace {

using namespace quadrel;

struct Options {
    std::string run_file;
    std::string device = "auto";
    std::vector<double> skins;
    std::vector<std::size_t> tiles;
    double seconds = 0.3;
};

double microseconds_per_step(md::Engine& engine, double seconds) {
    for (std::int64_t steps = 50;; steps *= 2) {
        const auto start = std::chrono::steady_clock::now();
        engine.advance(steps);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (steps > 50 && taken.count() > seconds / 2) return 1e6 * taken.count() / static_cast<double>(steps);
    }
}

void tune(const Options& options) {
    const md::RunSpec spec = md::read_run_file(options.run_file);
    if (spec.stages.empty()) throw InputError("the run file needs a stage");
    const auto device = device::open(options.device).device;
    const auto start = [&](md::Precision precision, const md::State& state, const md::Tuning& tuning) {
        auto engine = md::make_device_engine(device, precision, spec.system, state, tuning);
        engine->set_dynamics(spec.stages.front().dynamics);
        return engine;
    };

    auto engine = start(md::Precision::mixed, spec.state, {});
    engine->advance(500);
    const md::State warm = engine->state();
    engine.reset();

    fmt::print("{}, {} atoms, us per step\nskin  tile    double     mixed\n", device->description(),
               spec.system.size());
    for (const double skin : options.skins) {
        for (const std::size_t tile : options.tiles) {
            fmt::print("{:4.2f} {:5}", skin, tile);
            for (const auto precision : {md::Precision::fp64, md::Precision::mixed}) {
                fmt::print(" {:9.1f}",
                           microseconds_per_step(*start(precision, warm, {skin, tile, {}}), options.seconds));
            }
            fmt::print("\n");
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Options options;
    CLI::App app("Times the engine over skins and tile sizes");
    app.add_option("run_file", options.run_file)->required();
    app.add_option("--device", options.device);
    app.add_option("--skins", options.skins, "in mean distances between atoms")->required()->check(CLI::PositiveNumber);
    app.add_option("--tiles", options.tiles, "the most atoms in a tile")->required()->check(CLI::PositiveNumber);
    app.add_option("--seconds", options.seconds, "for each timing");
    CLI11_PARSE(app, argc, argv);
    tune(options);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
