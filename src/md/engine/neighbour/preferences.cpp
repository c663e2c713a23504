// The cases that comments name (lj1m, dhfr and so on) are the benchmarks listed in docs/commands.md.

#include "md/engine/neighbour/preferences.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace quadrel::md {
namespace {

bool has_dense_molecules(const PlanRequest& request) {
    return request.molecular && atoms_within(request.range, request.torus.density) > 120;
}

/// Whether a GPU has more atoms than it has threads at a time, so that tiles wait for their turn.
bool tiles_queue_up(const PlanRequest& request) {
    return request.device.is_gpu && request.atoms > 1024 * request.device.compute_units;
}

}  // namespace

double atoms_within(double radius, double density) {
    return density * 4 / 3 * std::numbers::pi * std::pow(radius, 3);
}

bool suits_cluster_lists(const PlanRequest& request) {
    return request.molecular && !request.device.is_host &&
           request.tuning.has_cluster_lists.value_or(request.device.warp_size > 1 && has_dense_molecules(request));
}

bool fills_two_tiles(const PlanRequest& request) {
    return !request.arithmetic.double_precision && request.atoms > 512 * request.device.compute_units;
}

Preferences preferences_for(const PlanRequest& request) {
    const device::Traits& device = request.device;
    const Tuning& tuning = request.tuning;
    // On an H100, with skins of 0.36 and 0.45, a step of lj1m in mixed precision takes 211 and 210 us, and one of lj64k
    // 16.7 and 16.5. Tiles of 320 or 1024 atoms cost lj1m 2% more. On the CPU, skin and tile size hardly matter. A GPU
    // thread scans rows of cells, which are best thin. The CPU cuts them into clusters, which are best compact.
    Preferences chosen = device.is_host ? Preferences{0.45, 4000, 12, 3} : Preferences{0.45, 512, 3, 1.3};

    // In fp64 a pair costs more relative to a rebuild, so a thinner skin pays, unless the system is so small that the
    // overhead of launches counts. On an H100, a step of lj1m takes 256 us with skins of 0.28 and 0.35 alike.
    const bool is_large = request.atoms > 2048 * device.compute_units;
    if (device.is_gpu && request.arithmetic.double_precision && is_large) chosen.skin = 0.35;

    // A thinner one also pays once the tiles queue up, unless the lists are very short. On an H200, 0.35 takes 5% off a
    // step of lj-drops and 1% off lj1m. It leaves a gas of 256,000 atoms as it is, with 13 within the cutoff, and would
    // add 3% to a Weeks-Chandler-Andersen liquid, with 5.
    if (tiles_queue_up(request) && !request.molecular && atoms_within(request.range, request.torus.density) > 10)
        chosen.skin = 0.35;

    // Dense molecules take a wider skin. On an H200, a step of dhfr-rf takes 43.7, 42.1 and 43.4 us with skins of 0.6,
    // 0.76 and 1. The optimum is as flat for dhfr27, in fp64, and for dhfr on Zen 5.
    if (suits_cluster_lists(request) || (device.is_host && has_dense_molecules(request))) chosen.skin = 0.7;

    // Steps of 4 fs want a wider one still. With 0.7 and 0.9, ApoA1 takes 221 and 212 us on an H100, and dhfr27 at 2 fs
    // loses 1%. But a long cutoff's outer shell then outgrows the search's buffer, which costs charmm-npt 8%.
    constexpr double most_for_wide_skin = 400;
    if (suits_cluster_lists(request) && request.has_mesh && fills_two_tiles(request) &&
        atoms_within(request.range, request.torus.density) < most_for_wide_skin)
        chosen.skin = 0.9;

    // On several ranks a rebuild also migrates the atoms, and has smaller tiles to search. On Zen 5, a skin of 1 takes
    // a sixth off dhfr-npt on 2 or 8 ranks, and one of 0.65 takes 3% off lj64k.
    if (device.is_host && request.ranks > 1) chosen.skin = has_dense_molecules(request) ? 1 : 0.65;
    chosen.skin = tuning.skin.value_or(chosen.skin);
    chosen.tile_atoms = std::min<double>(tuning.tile_atoms.value_or(chosen.tile_atoms), device.max_group_size);
    return chosen;
}

}  // namespace quadrel::md
