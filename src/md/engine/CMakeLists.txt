quadrel_room(engine
    SOURCES device_atoms.cpp device_engine.cpp measurement.cpp rounds.cpp space.cpp work_model.cpp
            bonded/bonded_forces.cpp bonded/term_table.cpp collisions/collisions.cpp collisions/excess_accounts.cpp
            domain/agreement.cpp domain/bisection.cpp domain/courier.cpp domain/domain.cpp
            bonded/terms_in_order.cpp integrate/step_in_passes.cpp
            molecules/molecular_step.cpp molecules/placed_atoms.cpp
            pairs/all_pairs.cpp pairs/pair_arithmetic.cpp pairs/reaction_tallies.cpp pairs/tile_forces.cpp
            pme/local_convolution.cpp pme/particle_mesh.cpp pme/splines.cpp pme/stencils.cpp
            tiles/barred_lanes.cpp tiles/cells.cpp tiles/exclusions.cpp tiles/plan.cpp tiles/scan.cpp tiles/search.cpp
            tiles/list_census.cpp tiles/tiled_pairs.cpp tiles/torus.cpp
    USES physics)
quadrel_embed(quadrel_engine engine_kernels
    md/physics/motion.h md/physics/pair_potential.h md/physics/pair_rules.h md/physics/random.h
    md/physics/pair_spline.h md/physics/collision.h md/physics/excess.h md/physics/scalar_pair_potential.h md/physics/surroundings.h
    md/physics/bonded.h md/physics/cluster_motion.h md/physics/constraints.h md/physics/ewald.h md/physics/virtual_site.h
    md/engine/bonded/laws.h md/engine/bonded/terms.h md/engine/integrate/cluster_step.h md/engine/integrate/sites.h
    md/engine/integrate/movers.h md/engine/pairs/ledger.h md/engine/pairs/reactions.h
    md/engine/molecules/molecule_program.h md/engine/molecules/places.h md/engine/molecules/totals.h
    md/engine/collisions/ghosts.h md/engine/domain/post.h md/engine/domain/routes.h md/engine/molecules/split_molecules.h
    device/teams.h md/engine/pme/convolution.h md/engine/pme/lines.h md/engine/pme/patches.h
    md/engine/pme/mesh.h md/engine/pme/stencils.h md/engine/tiles/exclusions.h
    md/engine/collisions/collision_program.h md/engine/collisions/contacts.h md/engine/collisions/paths.h
    md/engine/collisions/first_bounces.h md/engine/collisions/hulls.h md/engine/collisions/requests.h
    md/engine/collisions/encounters.h md/engine/collisions/repayment.h
    md/engine/collisions/sweeps.h md/engine/collisions/windows.h
    md/engine/atoms.h md/engine/lattice.h md/engine/integrate/atom_step.h md/engine/integrate/housekeeping.h
    md/engine/pairs/all_pairs.h md/engine/pairs/bunch_forces.h md/engine/pairs/stage.h md/engine/pairs/tile_forces.h
    md/engine/tiles/bunch_program.h md/engine/tiles/bunch_search.h md/engine/tiles/bunches.h md/engine/tiles/halo.h
    md/engine/tiles/anchors.h
    md/engine/tiles/grid.h md/engine/tiles/list_writer.h md/engine/tiles/lists.h md/engine/tiles/scan.h md/engine/tiles/search.h
    md/engine/tiles/group_prefix.h md/engine/tiles/sort.h md/engine/tiles/sort_program.h md/engine/tiles/tile_program.h)
quadrel_simd(quadrel_engine bonded/terms_in_order.cpp integrate/step_in_passes.cpp
    pairs/tile_forces.cpp pme/stencils.cpp tiles/search.cpp)

include(analysis/Analysis.cmake)
