#include "md/engine/forces/pair/staged/loop.hpp"

#include <algorithm>
#include <numeric>

#include "base/assertion.hpp"

namespace quadrel::md {
namespace {

std::size_t staging_threads(const device::Traits& traits) {
    // With 128, a step of BPTI in implicit solvent takes 6% longer on an H100.
    return std::min<std::size_t>(256, traits.max_group_size);
}

template <class Real>
std::vector<std::uint8_t> bytes_as(std::span<const double> numbers) {
    const std::vector<Real> reals(numbers.begin(), numbers.end());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(reals.data());
    return {bytes, bytes + sizeof(Real) * reals.size()};
}

std::vector<std::uint32_t> ids_by_class(const std::vector<std::uint32_t>& classes) {
    std::vector<std::uint32_t> ids(classes.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::stable_sort(ids, {}, [&](std::uint32_t id) { return classes[id]; });
    return ids;
}

}  // namespace

std::size_t StagedLoop::parts_for(const device::Traits& traits, std::size_t atoms) {
    constexpr std::size_t most_parts = 2048;
    constexpr std::size_t atoms_in_a_cpu_part = 32;
    const std::size_t each = traits.is_host ? atoms_in_a_cpu_part : staging_threads(traits) / traits.warp_size;
    return std::min(most_parts, (atoms + each - 1) / each);
}

StagedLoop::StagedLoop(const DeviceAtoms& atoms, bool is_double, const std::vector<std::uint32_t>& classes,
                       std::size_t class_count, std::span<const double> rows)
    : atoms_(atoms),
      classes_(atoms.device().upload(classes)),
      by_class_(atoms.device().upload(ids_by_class(classes))),
      rows_(atoms.device().upload(is_double ? bytes_as<double>(rows) : bytes_as<float>(rows))) {
    QUADREL_ASSERT(atoms.communicator().is_alone());
    constexpr std::size_t longest_stretch = 1024;
    const device::Traits& traits = atoms.device().traits();
    const std::size_t slot_bytes = is_double ? 56 : 40;  // of a StagedAtom
    const std::size_t warp = traits.warp_size;
    const std::size_t stretch =
        std::min({classes.size() + warp - 1, longest_stretch, traits.local_bytes / slot_bytes}) / warp * warp;
    const std::size_t parts = parts_for(traits, classes.size());
    const std::size_t threads = staging_threads(traits);
    shape_ = {static_cast<std::uint32_t>(class_count), static_cast<std::uint32_t>(parts),
              static_cast<std::uint32_t>(stretch), is_double ? 1 : 0};
    launch_shape_ = {parts, threads, std::max(stretch * slot_bytes, threads * kernels::SUMS_AT_ONCE * sizeof(double))};
}

}  // namespace quadrel::md
