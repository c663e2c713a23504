#include "md/averages/axis_profile.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "md/averages/blocked_mean.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

/// Each atom's degrees of freedom. A constraint takes half of one from either of its atoms, or a whole one if the other
/// is frozen.
std::vector<double> freedoms_by_atom(const System& system) {
    std::vector<double> freedoms;
    for (std::size_t id = 0; id < system.size(); ++id) freedoms.push_back(std::popcount(moving_axes(system, id)));
    for (const auto& [atoms, length] : system.topology.constraints) {
        for (const std::size_t end : {0, 1}) {
            if (system.masses[atoms[end]] > 0) freedoms[atoms[end]] -= system.masses[atoms[1 - end]] > 0 ? 0.5 : 1;
        }
    }
    return freedoms;
}

class AxisProfile final : public Average {
public:
    AxisProfile(const System& system, const ProfileRequest& request)
        : system_(system),
          request_(request),
          components_(system),
          listed_(listed_components(system)),
          freedoms_(freedoms_by_atom(system)),
          is_site_(system.topology.site_flags(system.size())),
          means_(request.bins * width()) {}

    void sample(Stepper& stepper) override {
        const Box& box = stepper.box();
        const Vec3 to_fraction = reciprocal(box.vectors)[request_.axis];
        const double box_width = 1 / norm(to_fraction);
        const Vec3 normal = box_width * to_fraction;
        const double corner = dot(normal, system_.corner);
        const auto [lowest, highest] = request_.range.value_or(std::array{corner, corner + box_width});
        const auto bins = static_cast<double>(request_.bins);

        std::vector slabs(request_.bins, Slab{.atoms = std::vector<double>(components_.count())});
        const State state = stepper.state();
        for (std::size_t id = 0; id < system_.size(); ++id) {
            double share = (dot(normal, state.positions[id]) - lowest) / (highest - lowest);
            if (box.periodic[request_.axis]) share -= std::floor(share);
            if (share < 0 || share > 1 || is_site_[id]) continue;
            add_atom(id, state.velocities[id], slabs[static_cast<std::size_t>(std::min(share * bins, bins - 1))]);
        }

        const double thickness = (highest - lowest) / bins;
        for (std::size_t bin = 0; bin < request_.bins; ++bin) {
            add_slab(slabs[bin], lowest + (static_cast<double>(bin) + 0.5) * thickness,
                     box.volume() * thickness / box_width, std::span(means_).subspan(bin * width(), width()));
        }
    }

    [[nodiscard]] std::string to_csv() const override {
        CsvRow header{"position"};
        for (const char* column : {"density", "temperature"}) add_names_with_error(column, header);
        for (int axis = 0; axis < system_.dimensions; ++axis)
            add_names_with_error(fmt::format("v{}", "xyz"[axis]), header);
        for (const ListedComponent& component : listed_) add_names_with_error("density_" + component.name, header);
        std::string text = csv_line(header);
        for (std::size_t bin = 0; bin < request_.bins && means_.front().samples() > 0; ++bin) {
            const std::span means = std::span(means_).subspan(bin * width(), width());
            CsvRow row{rounded_cell(means.front().mean())};
            for (const BlockedMean& mean : means.subspan(1)) mean.add_cells(row);
            text += csv_line(row);
        }
        return text;
    }

    void save(AtomArrays& arrays) const override { arrays[name] = AtomArray::of(means_); }
    bool restore(const AtomArrays& arrays) override { return restore_records(arrays, name, means_, true); }

private:
    static constexpr const char* name = "profile";

    /// The sums over the atoms that are in a slab at one time.
    struct Slab {
        std::vector<double> atoms;  ///< by component
        double mass = 0;
        Vec3 momentum{};
        double twice_kinetic = 0;
        double freedoms = 0;
    };

    /// A slab has the mean of its position, and then those of the columns.
    [[nodiscard]] std::size_t width() const { return 3 + system_.dimensions + listed_.size(); }

    void add_atom(std::size_t id, Vec3 velocity, Slab& slab) const {
        const double mass = system_.masses[id];
        ++slab.atoms[components_.of_type(system_.types[id])];
        slab.mass += mass;
        slab.momentum += mass * velocity;
        slab.twice_kinetic += mass * dot(velocity, velocity);
        slab.freedoms += freedoms_[id];
    }

    /// The temperature is that of the motion about the slab's own centre of mass, which has d degrees of freedom less.
    void add_slab(const Slab& slab, double position, double volume, std::span<BlockedMean> means) const {
        const double freedoms = std::max(0.0, slab.freedoms - system_.dimensions);
        const double twice_thermal =
            freedoms > 0 ? slab.twice_kinetic - dot(slab.momentum, slab.momentum) / slab.mass : 0;
        auto mean = means.begin();
        (mean++)->add(position);
        (mean++)->add(std::reduce(slab.atoms.begin(), slab.atoms.end()), volume);
        (mean++)->add(twice_thermal / system_.units.boltzmann, freedoms);
        for (int axis = 0; axis < system_.dimensions; ++axis) (mean++)->add(slab.momentum[axis], slab.mass);
        for (const ListedComponent& component : listed_) (mean++)->add(slab.atoms[component.index], volume);
    }

    const System& system_;
    ProfileRequest request_;
    Components components_;
    std::vector<ListedComponent> listed_;
    std::vector<double> freedoms_;
    std::vector<bool> is_site_;
    std::vector<BlockedMean> means_;
};

}  // namespace

std::unique_ptr<Average> make_axis_profile(const System& system, const ProfileRequest& request) {
    return std::make_unique<AxisProfile>(system, request);
}

}  // namespace quadrel::md
