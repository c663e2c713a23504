#include "quadrel/simulation.hpp"

#include "md/run/crew.hpp"
#include "md/run/platform.hpp"
#include "md/run/stepper.hpp"

namespace quadrel {

namespace {

std::vector<double> flatten(const std::vector<Vec3>& vectors) {
    std::vector<double> flat;
    flat.reserve(3 * vectors.size());
    for (const Vec3& vector : vectors) flat.insert(flat.end(), {vector.x, vector.y, vector.z});
    return flat;
}

}  // namespace

struct Simulation::Parts {
    Parts(const std::filesystem::path& run_file, const Options& options)
        : spec(md::read_with_crew(md::Reading::run_file, run_file)),
          platform(spec, options),
          stepper(platform.start(spec, options)) {
        spec.state = {};  // the engine has it now
    }

    md::RunSpec spec;
    md::Platform platform;
    md::Stepper stepper;
};

Simulation::Simulation(const std::filesystem::path& run_file, const Options& options)
    : parts_(std::make_unique<Parts>(run_file, options)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

std::size_t Simulation::atoms() const {
    return parts_->spec.system.size();
}

int Simulation::dimensions() const {
    return parts_->spec.system.dimensions;
}

std::string Simulation::units() const {
    return std::string(parts_->spec.system.units.name);
}

std::string Simulation::device() const {
    return parts_->platform.device_name();
}

std::string Simulation::precision() const {
    return parts_->platform.precision_name();
}

std::int64_t Simulation::step() const {
    return parts_->stepper.step();
}

void Simulation::advance(std::int64_t steps) {
    parts_->stepper.advance(steps);
}

Thermo Simulation::thermo() {
    return parts_->stepper.thermo();
}

Energy Simulation::energy() {
    return parts_->stepper.energy();
}

Tensor Simulation::pressure_tensor() {
    return md::as_tensor(parts_->stepper.pressure_tensor());
}

Tensor Simulation::box() const {
    return md::as_tensor(parts_->stepper.box().vectors);
}

std::vector<double> Simulation::positions() {
    return flatten(parts_->stepper.engine().capture_positions().get());
}

std::vector<double> Simulation::velocities() {
    return flatten(parts_->stepper.engine().state().velocities);
}

std::vector<double> Simulation::forces() {
    return flatten(parts_->stepper.engine().forces());
}

}  // namespace quadrel
