#include "device/batch/merger.hpp"
#include "md/engine/analysis/analysis_program.hpp"
#include "md/engine/collisions/collisions.hpp"
#include "md/engine/constraints/constraint_networks.hpp"
#include "md/engine/core/indexed_atoms.hpp"
#include "md/engine/forces/alchemy/solute_forces.hpp"
#include "md/engine/forces/bias/bias_forces.hpp"
#include "md/engine/forces/external/callers_term.hpp"
#include "md/engine/forces/external/walls_and_fields.hpp"
#include "md/engine/forces/grains/grain_forces.hpp"
#include "md/engine/forces/pair/all_pairs.hpp"
#include "md/engine/forces/pair/atom_list_table_step.hpp"
#include "md/engine/forces/pair/list_forces.hpp"
#include "md/engine/forces/pair/staged/forces.hpp"
#include "md/engine/forces/pme/particle_mesh.hpp"
#include "md/engine/forces/solvation/solvation_forces.hpp"
#include "md/engine/minimise/device_space.hpp"
#include "md/engine/updaters/barostat_updater.hpp"
#include "md/engine/updaters/sampler.hpp"
#include "md/engine/updaters/velocity_updater.hpp"
#include "support/cuda_compiles.hpp"

namespace quadrel::md::testing {
namespace {

class CudaCompiles : public device::testing::CudaCompilerTest, public ::testing::WithParamInterface<Precision> {
protected:
    void expect_list_kernels(TilePlan plan, const ForceField& force_field, const char* pair_kernel) {
        const PairArithmetic arithmetic(force_field, GetParam());
        plan.grid.double_precision = arithmetic.double_precision ? 1 : 0;
        expect_kernel(search_source(plan, arithmetic.rules.charged != 0), "list_neighbours");
        expect_kernel(list_forces_source(plan, arithmetic), pair_kernel);
    }
};
INSTANTIATE_TEST_SUITE_P(In, CudaCompiles, ::testing::Values(Precision::fp64, Precision::mixed));

kernels::Mesh whole_mesh(kernels::Index3 points, bool is_double) {
    return {1, 1, points, kernels::USUAL_ORDER, is_double ? 1 : 0, {}, points, 0, points.y};
}

void check_kernels_with_no_variants(void (*expect_kernel)(const device::Source&, const std::string&)) {
    expect_kernel(engine_source("md/engine/core/housekeeping.kernel.h", {{"DOUBLE_PRECISION", 1}}), "unwrap_by_id");
    expect_kernel(all_pairs_source(), "step_all_pairs");
    expect_kernel(sort_source(), "order_cells");
    for (const auto& [features, lacks] : {std::pair{0U, 7U}, {1U, 5U}, {63U, 0U}})
        expect_kernel(collision_source(features, lacks, 32), "sweep_paths");
    expect_kernel(domain_source(), "pack_atoms");
    expect_kernel(slab_source(), "add_up_pieces");
    expect_kernel(mesh_source(kernels::USUAL_ORDER, false, true), "spread_patches");
    expect_kernel(molecule_source(), "step_update_groups");
    expect_kernel(molecule_source(), "work_out_terms_in_windows");
    for (const bool work_is_local : {false, true}) expect_kernel(network_source(work_is_local), "solve_networks");
    expect_kernel(walls_and_fields_source(), "find_external_forces");
    expect_kernel(grain_source(), "step_grains");
    expect_kernel(callers_term_source(), "take_forces_by_id");
    expect_kernel(velocity_updater_source(), "update_velocities");
    expect_kernel(sampler_source(), "take_sample");
    expect_kernel(minimizer_source(), "shake_onto_constraints");
    expect_kernel(barostat_source(), "try_volume_move");
    expect_kernel(analysis_source("moments.kernel.h"), "add_up_parts");
    expect_kernel(analysis_source("pair_counts.kernel.h"), "count_near_pairs");
}

TEST_F(CudaCompiles, TheKernelsThatHaveNoVariants) {
    check_kernels_with_no_variants(expect_kernel);
    expect_kernel(device::merger_source(), "latch_flags");
}

TEST_F(CudaCompiles, TheKernelsOfStackedLaunches) {
    check_kernels_with_no_variants(expect_stacked_kernel);
    ForceField force_field;
    force_field.type_names.resize(2);
    force_field.pairs.assign(4, {0.3, 1, 1});
    TilePlan plan;
    plan.staged = true;
    plan.warp_size = 32;
    expect_stacked_kernel(search_source(plan, false), "list_neighbours");
    expect_stacked_kernel(list_forces_source(plan, {force_field, Precision::mixed}), "step_tiles");
    expect_stacked_kernel(table_step_source(plan, 2, 8), "step_tiles_by_table");

    force_field.coulomb = {.method = CoulombMethod::pme, .cutoff = 1};
    plan.molecular = plan.has_cluster_lists = plan.has_half_lists = true;
    expect_stacked_kernel(search_source(plan, true), "list_neighbours");
    expect_stacked_kernel(list_forces_source(plan, {force_field, Precision::mixed}), "step_i_clusters");
    expect_stacked_kernel(mesh_source(kernels::USUAL_ORDER, false), "spread_patches");
    expect_stacked_kernel(convolution_source(whole_mesh({24, 24, 24}, false)), "convolve_lines");
    expect_stacked_kernel(staged_forces_source({force_field, Precision::mixed}, 32), "step_staged_pairs");
    expect_stacked_kernel(solvation_source({}, false, 32), "find_chain_forces");
    expect_stacked_kernel(bias_source(), "find_variables");
    expect_stacked_kernel(solute_source(), "push_solute");
}

TEST_P(CudaCompiles, BiasesAndAlchemy) {
    expect_kernel(bias_source(), "find_variables");
    expect_kernel(solute_source(), "push_solute");
}

TEST_P(CudaCompiles, TheStagedLoop) {
    ForceField force_field;
    force_field.type_names.resize(2);
    force_field.pairs.assign(4, {0.3, 1});
    force_field.coulomb.method = CoulombMethod::plain;
    expect_kernel(staged_forces_source({force_field, GetParam()}, 32), "step_staged_pairs");
    expect_kernel(solvation_source({1, 1, 1, 1, 1, 1, 1}, GetParam() == Precision::fp64, 32), "find_chain_forces");
}

TEST_P(CudaCompiles, TheMeshAndTheTilesOfMolecules) {
    for (const int order : {kernels::USUAL_ORDER, kernels::MOST_ORDER}) {
        expect_kernel(mesh_source(order, GetParam() == Precision::fp64), "spread_charges");

        const bool is_usual = order == kernels::USUAL_ORDER;
        ForceField force_field;
        force_field.type_names.resize(2);
        force_field.pairs.assign(4, {0.3, 1, 1});
        force_field.coulomb = {.method = CoulombMethod::pme, .cutoff = 1, .tolerance = is_usual ? 5e-4 : 1e-6};
        if (!is_usual) force_field.switch_distance = 0.8;
        force_field.switch_shape = SwitchShape::charmm;
        TilePlan plan;
        plan.molecular = true;
        plan.staged = is_usual;
        plan.warp_size = 32;
        expect_list_kernels(plan, force_field, "step_tiles");
        plan.has_cluster_lists = true;
        plan.has_half_lists = plan.staged && GetParam() == Precision::mixed;
        expect_list_kernels(plan, force_field, "step_i_clusters");
    }
}

TEST_P(CudaCompiles, TheConvolution) {
    const kernels::Mesh mesh = whole_mesh({56, 30, 24}, GetParam() == Precision::fp64);
    expect_kernel(convolution_source(mesh), "convolve_lines");
}

TEST_P(CudaCompiles, TheTilesUnderEveryTwoDefines) {
    // Any two bits meet in all four ways. All 32 variants would take minutes.
    for (const unsigned variant : {0b00000U, 0b11111U, 0b00111U, 0b01001U, 0b10010U, 0b11100U}) {
        SCOPED_TRACE(variant);
        const auto has = [&](unsigned bit) { return (variant >> bit & 1U) != 0; };
        ForceField force_field;
        force_field.type_names.resize(has(0) ? 2 : 1);
        force_field.pairs.assign(force_field.type_count() * force_field.type_count(), {1, 1, 2.5});
        if (has(1)) force_field.switch_distance = 2;
        if (has(2)) force_field.coulomb = {CoulombMethod::plain, 2.5};
        TilePlan plan;
        plan.staged = has(3);
        plan.slot_bits = has(0) == has(3) ? 12 : 16;
        plan.warp_size = 32;
        plan.list_lanes = has(1) ? 4 : 1;
        plan.grid.folded = has(4) ? 1 : 0;
        expect_list_kernels(plan, force_field, "step_tiles");

        // With splines, only enough variants to meet both values of every other define.
        if (variant != 0 && variant != 0b11111U) continue;
        force_field.set_spline(0, 0, {0, 2.5, {{1, -2, 1, 0}}});
        expect_list_kernels(plan, force_field, "step_tiles");
    }
}

}  // namespace
}  // namespace quadrel::md::testing
