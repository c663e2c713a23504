#include "md/engine/forces/bias/bias_forces.hpp"

#include <algorithm>
#include <numeric>

namespace quadrel::md {

device::Source bias_source() {
    return engine_source("md/engine/forces/bias/bias.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

BiasForces::BiasForces(const IndexedAtoms& indexed, const System& system)
    : ForceTerm(indexed, system.size()),
      has_bias_(system.variables.have_bias()),
      host_(system),
      program_(indexed.device().compile(bias_source())),
      table_(indexed.device().upload(std::vector{host_.table})),
      members_(indexed.device().upload(host_.members)),
      gradients_(indexed.device().upload(host_.gradients)),
      state_(indexed.device().upload(std::vector{host_.state})),
      hills_(indexed.device().upload(host_.hills)),
      samples_(indexed.device().upload(host_.samples)),
      moments_(indexed.device().allocate<kernels::GroupMoments>(host_.gradients.size())) {
    if (!indexed.atoms().communicator().is_alone())
        throw InputError("one system with a [[variable]] cannot be split over several ranks; use one");
    cut_groups();
    list_memberships();
}

void BiasForces::cut_groups() {
    constexpr std::uint32_t most_in_part = 4 * kernels::SUM_GROUP;
    std::vector<std::uint32_t> part_starts;
    std::vector<std::uint32_t> first_parts;
    for (std::uint32_t index = 0; index < host_.members.size(); ++index) {
        const bool starts_group = host_.members[index].group == first_parts.size();
        if (starts_group) first_parts.push_back(part_starts.size());
        if (starts_group || index - part_starts.back() == most_in_part) part_starts.push_back(index);
    }
    parts_ = indexed().device().allocate<kernels::GroupMoments>(part_starts.size());
    first_parts.push_back(part_starts.size());
    part_starts.push_back(host_.members.size());
    part_starts_ = indexed().device().upload(part_starts);
    first_parts_ = indexed().device().upload(first_parts);
}

void BiasForces::list_memberships() {
    std::vector<std::uint32_t> memberships(host_.members.size());
    std::iota(memberships.begin(), memberships.end(), 0);
    std::ranges::stable_sort(memberships, {}, [&](std::uint32_t index) { return host_.members[index].id; });
    std::vector<std::uint32_t> starts(indexed().atoms().id_count() + 1);
    for (const kernels::GroupMember& member : host_.members) ++starts[member.id + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    membership_starts_ = indexed().device().upload(starts);
    memberships_ = indexed().device().upload(memberships);
}

std::vector<std::string> BiasForces::energy_names() const {
    return has_bias_ ? std::vector<std::string>{"bias"} : std::vector<std::string>{};
}

template <class Kernel, class... Arguments>
device::Launch BiasForces::bind(Kernel kernel, device::Shape shape, std::uint32_t parity,
                                const Arguments&... rest) const {
    return indexed().atoms().bind(*program_, kernel, shape, table_, members_, gradients_, state_, parity, rest...);
}

std::vector<device::Launch> BiasForces::find_variables(std::uint32_t parity) const {
    return {indexed().bind(*program_, QUADREL_KERNEL(sum_group_moments), summing_shape(parts_.size()), table_, members_,
                           parity, part_starts_, parts_, static_cast<std::uint32_t>(parts_.size())),
            bind(QUADREL_KERNEL(find_variables), {1, kernels::SUM_GROUP}, parity, first_parts_, parts_, moments_,
                 hills_, samples_)};
}

std::vector<device::Launch> BiasForces::launches(std::uint32_t parity) const {
    std::vector<device::Launch> launches = find_variables(parity);
    if (has_bias_) {
        launches.push_back(bind(QUADREL_KERNEL(find_bias_forces), sums().shape(), parity, membership_starts_,
                                memberships_, forces(), sums().parts(), sums().count()));
    }
    return launches;
}

std::vector<Observation> BiasForces::observe(const ObservationRequest& request) {
    if (request.observer != variables_observer) return {};
    indexed().device().run(device::in_sequence(find_variables(kernels::MEASURING)));
    host_.state = state_.read().front();
    if (request.after_step + 1 < host_.state.step) host_.samples = samples_.read();
    return host_.observations_after(request.after_step);
}

void BiasForces::report_failure(const kernels::StepControl& /*control*/) {
    host_.state = state_.read().front();
    host_.report_fault();
}

void BiasForces::set_module_state(const std::string& name, const std::vector<double>& numbers) {
    if (name == hills_name) hills_.write(host_.hills = numbers);
}

void BiasForces::save(Snapshot& snapshot) {
    host_.state = state_.read().front();
    host_.save(snapshot.modules);
}

void BiasForces::restore(const Snapshot& snapshot, bool /*is_exact*/) {
    host_.restore(snapshot);
    state_.write({&host_.state, 1});
    hills_.write(host_.hills);
}

}  // namespace quadrel::md
