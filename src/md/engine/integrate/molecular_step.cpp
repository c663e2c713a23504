#include "md/engine/integrate/molecular_step.hpp"

#include <algorithm>

#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/step_in_passes.hpp"
#include "md/engine/integrate/update_group_step.kernel.h"
#include "md/model/molecules.hpp"
#include "md/physics/constraints/constraint_groups.hpp"

namespace quadrel::md {
namespace {

std::vector<std::uint32_t> clusters_by_centre(const std::vector<kernels::Cluster>& clusters, std::size_t atoms) {
    std::vector<std::uint32_t> indices(atoms, NO_ATOM);
    for (std::uint32_t index = 0; index < clusters.size(); ++index) indices[clusters[index].atoms[0]] = index;
    return indices;
}

/// With room for the movers of all ranks, and each shape in groups of its own.
kernels::MoverLayout lay_out_movers(const System& system, const std::vector<kernels::Cluster>& clusters) {
    using namespace kernels;
    std::array<std::size_t, SHAPE_COUNT> counts{system.size() - system.topology.sites.size()};
    for (const Cluster& cluster : clusters) {
        ++counts[cluster.shape];
        counts[LONE_ATOM] -= member_count(cluster.shape);
    }
    MoverLayout layout{};
    for (Shape shape = 0; shape < SHAPE_COUNT; ++shape)
        layout.starts[shape + 1] = layout.starts[shape] + (counts[shape] + MOVE_GROUP - 1) / MOVE_GROUP * MOVE_GROUP;
    return layout;
}

std::vector<kernels::SiteRule> site_rules(const Topology& topology) {
    std::vector<kernels::SiteRule> rules;
    rules.reserve(topology.sites.size());
    for (const VirtualSite& site : topology.sites) {
        const auto [id, a, b, c] = site.atoms;
        rules.push_back({{site.along_b, site.along_c, site.across}, id, {a, b, c}});
    }
    return rules;
}

std::vector<kernels::Parentage> parentages_of(const Topology& topology) {
    std::vector<kernels::Parentage> parentages;
    for (std::uint32_t site = 0; site < topology.sites.size(); ++site) {
        for (std::uint32_t parent = 0; parent < 3; ++parent) {
            parentages.push_back({topology.sites[site].atoms[1 + parent], site, parent});
        }
    }
    std::ranges::stable_sort(parentages, {}, &kernels::Parentage::id);
    return parentages;
}

Partners companions_in(const System& system, const std::vector<kernels::Cluster>& clusters) {
    std::vector<AtomIds<2>> pairs;
    const auto add = [&](std::span<const std::uint32_t> ids) {
        for (const std::uint32_t a : ids) {
            for (const std::uint32_t b : ids) {
                if (a < b) pairs.push_back({a, b});
            }
        }
    };
    if (system.force_field.coulomb.method == CoulombMethod::pme) pairs = system.topology.exclusions;
    Topology::for_each_list(system.topology, [&](const auto& list) {
        for (const auto& item : list) add(item.atoms);
    });
    for (const kernels::Cluster& cluster : clusters)
        add(std::span(cluster.atoms).first(kernels::member_count(cluster.shape)));
    sort_and_drop_repeats(pairs);
    return {pairs, system.size()};
}

}  // namespace

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision)
    : MolecularStep(atoms, domain, system, double_precision, find_clusters(system)) {}

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision,
                             const std::vector<kernels::Cluster>& clusters)
    : domain_(domain),
      labels_(system.labels),
      placed_(atoms, system.force_field.coulomb.method == CoulombMethod::pme),
      bonded_(placed_, system.force_field, make_term_table(system, clusters)),
      clusters_(atoms.device().upload(clusters)),
      cluster_led_by_(atoms.device().upload(clusters_by_centre(clusters, system.size()))),
      mover_layout_(lay_out_movers(system, clusters)),
      movers_(atoms.device().allocate<kernels::Cluster>(mover_layout_.starts[kernels::SHAPE_COUNT])),
      mover_counts_(atoms.device().allocate<std::uint32_t>(kernels::SHAPE_COUNT)),
      sites_(atoms.device().upload(site_rules(system.topology))),
      parentages_(atoms.device().upload(parentages_of(system.topology))) {
    if (system.force_field.coulomb.method == CoulombMethod::pme) charges_.emplace(system, double_precision);
    if (domain == nullptr) return;
    const Partners companions = companions_in(system, clusters);
    companion_starts_ =
        atoms.device().upload(std::vector<std::uint32_t>(companions.starts().begin(), companions.starts().end()));
    companion_ids_ = atoms.device().upload(companions.ids());
}

double MolecularStep::bytes_for(const Box& box) const {
    const double mesh =
        charges_ ? ParticleMesh::bytes_for(choose_mesh(charges_->coulomb, box), charges_->double_precision) : 0;
    return mesh + static_cast<double>(bonded_.bytes() + sizeof(kernels::Cluster) * movers_.size() +
                                      PlacedAtoms::bytes_per_atom * placed_.atoms().size());
}

void MolecularStep::plan_for(const Box& box, const Cells* cells, ReactionTallies reactions) {
    placed_.use_reactions(std::move(reactions));
    if (!charges_) return;
    const MeshSize size = choose_mesh(charges_->coulomb, box);
    if (!mesh_ || mesh_->size().points != size.points) {
        mesh_.reset();
        mesh_ = std::make_unique<ParticleMesh>(placed_, *charges_, size);
    }
    mesh_->use_cells(cells);
}

template <class Kernel, class Item, class... Arguments>
device::Launch MolecularStep::bind_to(const device::Buffer<Item>& list, Kernel kernel, std::size_t items,
                                      const Arguments&... rest) const {
    return placed_.bind(kernel, items, list, static_cast<std::uint32_t>(list.size()), rest...);
}

void MolecularStep::catch_up(const Box& box) {
    if (domain_ == nullptr) placed_.device().run(note_places());
    if (mesh_) mesh_->follow(box);
}

void MolecularStep::place_sites() const {
    if (has_sites()) placed_.device().run(bind_to(sites_, QUADREL_KERNEL(place_sites), sites_.size()));
}

void MolecularStep::brace_clusters(Vec3 factors) const {
    placed_.device().run(bind_to(clusters_, QUADREL_KERNEL(brace_clusters), clusters_.size(), factors));
}

device::Launch MolecularStep::note_places() {
    placed_.make_room();
    const std::size_t atoms = placed_.atoms().size();
    const device::Shape listing{atoms / kernels::LISTING_GROUP + 1, kernels::LISTING_GROUP, sizeof(kernels::Listing)};
    device::Launch noting =
        device::one_after_another({placed_.bind(QUADREL_KERNEL(note_places), atoms, mover_counts_),
                                   placed_.bind(QUADREL_KERNEL(list_movers), listing, mover_layout_, movers_,
                                                mover_counts_, clusters_, cluster_led_by_)});
    if (domain_ == nullptr) return noting;
    return device::one_after_another(
        {std::move(noting), placed_.bind(QUADREL_KERNEL(look_for_companions), atoms, companion_starts_, companion_ids_),
         device::interlude([this] { bonded_.choose_terms(); })});
}

std::vector<device::Launch> MolecularStep::find_forces(std::vector<device::Launch> pairs, const kernels::Motion& motion,
                                                       std::uint32_t turn) const {
    // The mesh goes first, as its chain of short launches is the longest. The terms follow the pairs, which
    // bring the ghosts on several ranks.
    std::vector<std::vector<device::Launch>> branches;
    if (mesh_) branches.push_back(mesh_->launches(turn));
    branches.push_back(std::move(pairs));
    branches.push_back(bonded_.launches(turn));
    if (turn != kernels::MEASURING && (kernels::has_bath(motion) || motion.feels_outside != 0))
        branches.back().push_back(placed_.bind(QUADREL_KERNEL(prepare_moves), placed_.atoms().size(), motion, turn));

    std::vector<device::Launch> launches;
    // A measurement's all add to the same parts, and interludes go one at a time.
    if (turn == kernels::MEASURING || domain_ != nullptr) {
        for (auto& branch : branches) std::ranges::move(branch, std::back_inserter(launches));
    } else {
        launches.push_back(placed_.device().side_by_side(std::move(branches)));
    }

    // Sites and clusters need the forces on all their atoms.
    const DeviceAtoms& atoms = placed_.atoms();
    const bool shares_forces = domain_ != nullptr && (has_sites() || clusters_.size() > 0);
    if (shares_forces) launches.push_back(placed_.bind(QUADREL_KERNEL(merge_forces), atoms.size()));
    if (has_sites()) {
        if (shares_forces) launches.push_back(domain_->share({atoms.spare_velocities()}));
        launches.push_back(
            bind_to(sites_, QUADREL_KERNEL(pass_site_forces), parentages_.size(), parentages_, motion, turn));
    }
    if (shares_forces) launches.push_back(domain_->share({atoms.spare_velocities(), atoms.velocities()}));
    return launches;
}

device::Launch MolecularStep::step_clusters(const kernels::Motion& motion, std::uint32_t turn) const {
    const device::Shape shape{movers_.size() / kernels::MOVE_GROUP, kernels::MOVE_GROUP};
    device::Kernel kernel = QUADREL_KERNEL(step_clusters);
    if (domain_ == nullptr) kernel.on_host = kernels::step_in_passes;
    return placed_.bind(kernel, shape, mover_layout_, movers_, mover_counts_, cluster_led_by_, motion, turn);
}

std::vector<device::Launch> MolecularStep::beat(device::Launch pairs, const kernels::Motion& motion, std::uint32_t turn,
                                                std::int64_t step) const {
    std::vector<device::Launch> launches = find_forces({std::move(pairs)}, motion, turn);
    launches.push_back(step_clusters(motion, turn));
    if (has_sites() && domain_ != nullptr) launches.push_back(domain_->share({placed_.atoms().positions(step + 1)}));
    if (has_sites()) launches.push_back(bind_to(sites_, QUADREL_KERNEL(carry_sites), sites_.size(), turn));
    return launches;
}

std::vector<kernels::Totals> MolecularStep::measure(const kernels::Motion& motion) const {
    std::vector<device::Launch> launches = find_forces({}, motion, kernels::MEASURING);
    if (has_sites()) {
        launches.push_back(bind_to(sites_, QUADREL_KERNEL(measure_sites), kernels::PART_COUNT, placed_.parts()));
    }
    launches.push_back(
        bind_to(clusters_, QUADREL_KERNEL(measure_clusters), kernels::PART_COUNT, motion, placed_.parts()));
    for (const device::Launch& launch : launches) placed_.device().run_with_interludes(launch);

    std::vector<kernels::Totals> totals = placed_.take_totals();
    if (mesh_ && placed_.atoms().group().is_first()) totals.push_back(mesh_->constant_terms());
    return totals;
}

void MolecularStep::count_in(Census& census) const {
    census.is_molecular = true;
    bonded_.count_in(census);
    census.clusters = static_cast<double>(clusters_.size());
    census.sites = static_cast<double>(sites_.size());
    if (!mesh_) return;
    const auto& [points, order] = mesh_->size();
    census.mesh_in_double = charges_->double_precision;
    census.mesh_points = 1.0 * points[0] * points[1] * points[2];
    census.spline_order = order;
}

void MolecularStep::report_broken(std::int64_t step, std::uint32_t cluster) const {
    report_broken_constraints(step, labels_, clusters_.read()[cluster]);
}

}  // namespace quadrel::md
