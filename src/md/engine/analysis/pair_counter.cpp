#include "md/engine/analysis/pair_counter.hpp"

#include <algorithm>
#include <array>

namespace quadrel::md {
namespace {

kernels::HashedGrid make_grid(const System& system, const Box& box, double range) {
    const double least_width = range * (1 + 1e-6);  // so that round-off cannot put a near pair two cells apart
    const Box frame = box.any_periodic() ? box : Box::orthorhombic({1, 1, 1});
    const Vec3 widths = frame.widths();
    const Mat3 to_fractions = reciprocal(frame.vectors);

    Mat3 to_cells{};
    std::array<int, 3> period{1, 1, 1};  // in two dimensions, the third axis keeps its single cell
    for (int axis = 0; axis < system.dimensions; ++axis) {
        double cells = widths[axis] / least_width;
        if (box.periodic[axis]) cells = std::clamp<double>(std::floor(cells), 1, kernels::FARTHEST_CELL);
        period[axis] = box.periodic[axis] ? static_cast<int>(cells) : kernels::OPEN_AXIS;
        to_cells[axis] = cells * to_fractions[axis];
    }
    return {to_cells[0],
            to_cells[1],
            to_cells[2],
            {period[0], period[1], period[2]},
            static_cast<std::uint32_t>(system.size())};
}

kernels::Histogram make_histogram(const System& system, Shells shells) {
    constexpr std::size_t counters_in_cache = 1 << 20;
    constexpr std::size_t most_copies = 512;
    constexpr std::size_t least_atoms_per_copy = 128;

    const std::size_t size = Components(system).pair_count() * shells.count;
    const std::size_t copies = std::clamp<std::size_t>(
        std::min(counters_in_cache / size, system.size() / least_atoms_per_copy), 1, most_copies);
    return {.shells_per_length = static_cast<double>(shells.count) / shells.range,
            .shell_count = static_cast<std::uint32_t>(shells.count),
            .size = static_cast<std::uint32_t>(size),
            .copies = static_cast<std::uint32_t>(copies),
            .atoms_per_copy = static_cast<std::uint32_t>((system.size() + copies - 1) / copies)};
}

}  // namespace

PairCounter::PairCounter(device::Device& device, const System& system, Shells shells)
    : program_(device, "pair_counts.kernel.h"),
      system_(system),
      shells_(shells),
      histogram_(make_histogram(system, shells)),
      buckets_(device.allocate<kernels::Bucket>(system.size())),
      entries_taken_(device.allocate<std::uint32_t>(1)),
      sorted_(device.allocate<kernels::BucketAtom>(system.size())),
      counters_(device.allocate<kernels::WideCounter>(histogram_.copies * histogram_.size)),
      totals_(device.allocate<std::uint64_t>(histogram_.size)) {}

std::vector<std::uint64_t> PairCounter::count(const Box& box, const device::Buffer<Vec3>& positions,
                                              const device::Buffer<std::uint32_t>& components) const {
    const kernels::Lattice periods = kernels::make_lattice(box.vectors, Images(box).to_fractions());
    const kernels::HashedGrid grid = make_grid(system_, box, shells_.range);
    const auto atoms = static_cast<std::uint32_t>(sorted_.size());
    const std::size_t runs = buckets_.size() / kernels::BUCKETS_IN_RUN + 1;
    program_.run(QUADREL_KERNEL(empty_buckets), buckets_.size(), grid, buckets_, entries_taken_);
    program_.run(QUADREL_KERNEL(size_buckets), atoms, grid, positions, atoms, buckets_);
    program_.run(QUADREL_KERNEL(place_buckets), runs, grid, buckets_, entries_taken_);
    program_.run(QUADREL_KERNEL(fill_buckets), atoms, grid, positions, components, atoms, buckets_, sorted_);

    program_.run(QUADREL_KERNEL(clear_histogram), counters_.size(), histogram_, counters_);
    program_.run(QUADREL_KERNEL(count_near_pairs), atoms, grid, buckets_, sorted_, atoms, periods, histogram_,
                 counters_);
    program_.run(QUADREL_KERNEL(merge_copies), totals_.size(), histogram_, counters_, totals_);
    return totals_.read();
}

}  // namespace quadrel::md
