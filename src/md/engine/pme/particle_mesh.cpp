#include "md/engine/pme/particle_mesh.hpp"

#include <cmath>
#include <numbers>

#include "md/engine/pme/splines.hpp"
#include "md/engine/pme/stencils.hpp"

namespace quadrel::md {
namespace {

kernels::Mesh describe_mesh(const MeshCharges& charges, const MeshSize& size) {
    // No tally can overflow, even if all charges meet on one point.
    const double tally_scale = std::ldexp(1, 61 - std::ilogb(std::max(charges.sum_of_sizes, 1e-100)));
    const auto [x, y, z] = size.points;
    return {ewald_splitting(charges.coulomb),
            tally_scale,
            {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)},
            size.order,
            charges.double_precision ? 1 : 0};
}

std::vector<double> sharpening_for(const MeshSize& size) {
    std::vector<double> factors;
    for (const std::uint32_t points : size.points) {
        std::ranges::copy(spline_sharpening(size.order, points), std::back_inserter(factors));
    }
    return factors;
}

}  // namespace

device::Source mesh_source(int order, bool double_precision) {
    return engine_source("md/engine/pme/stencils.h", {{"DOUBLE_PRECISION", double_precision}, {"ORDER", order}});
}

MeshCharges::MeshCharges(const System& system, bool in_double)
    : coulomb(system.force_field.coulomb), double_precision(in_double) {
    for (const double plain : system.charges) {
        const double charge = std::sqrt(coulomb.constant) * plain;
        net += charge;
        sum_of_sizes += std::abs(charge);
        sum_of_squares += charge * charge;
    }
}

double ParticleMesh::bytes_for(const MeshSize& size, bool double_precision) {
    const double reals = 2.5 * (double_precision ? sizeof(double) : sizeof(float));  // a value, a wave, its influence
    return (reals + sizeof(std::uint64_t)) * size.points[0] * size.points[1] * size.points[2];
}

ParticleMesh::ParticleMesh(const PlacedAtoms& placed, const MeshCharges& charges, const MeshSize& size)
    : placed_(placed),
      charges_(charges),
      size_(size),
      mesh_(describe_mesh(charges, size)),
      program_(placed.device().compile(mesh_source(size.order, charges.double_precision))) {
    device::Device& device = placed.device();
    const std::vector<double> table = spline_table(size.order);
    splines_ = allocate_reals(table.size());
    std::vector<float> reals(splines_.size());
    for (std::uint32_t index = 0; index < table.size(); ++index) set_value(mesh_, reals.data(), index, table[index]);
    splines_.write(reals);

    sharpening_ = device.upload(sharpening_for(size));
    tallies_ = device.upload(std::vector<std::uint64_t>(device.traits().is_host ? 0 : point_count(mesh_)));
    values_ = allocate_reals(point_count(mesh_));
    spectrum_ = allocate_reals(std::size_t{2} * wave_count(mesh_));
    influence_ = allocate_reals(wave_count(mesh_));
    gate_ = device.allocate<std::uint32_t>(1);
    fourier_ =
        device.plan_fourier({size.points, charges.double_precision, values_.memory(), spectrum_.memory(), gate_});
}

device::Buffer<float> ParticleMesh::allocate_reals(std::size_t count) const {
    return placed_.device().allocate<float>(charges_.double_precision ? 2 * count : count);
}

template <class Kernel, class... Arguments>
device::Launch ParticleMesh::bind(Kernel kernel, std::size_t items, const Arguments&... rest) const {
    return placed_.atoms().bind(*program_, kernel, placed_.device().shape_for_items(items), mesh_, rest...);
}

void ParticleMesh::follow(const Box& box) {
    volume_ = box.volume();
    placed_.device().run(bind(QUADREL_KERNEL(find_influence), wave_count(mesh_), sharpening_, volume_, influence_));
}

std::vector<device::Launch> ParticleMesh::launches(std::uint32_t turn) const {
    const std::size_t atoms = placed_.atoms().size();
    std::vector<device::Launch> launches{
        bind(QUADREL_KERNEL(spread_charges), atoms * size_.order, splines_, tallies_, values_, gate_, turn)};
    if (tallies_.size() > 0) {
        launches.push_back(bind(QUADREL_KERNEL(read_tallies), point_count(mesh_), tallies_, values_, turn));
    }
    const ranks::Group& group = placed_.atoms().group();
    if (!group.is_alone()) launches.push_back(device::interlude([this] { add_up_ranks(); }));
    launches.push_back(fourier_.forward);
    if (turn == kernels::MEASURING && group.is_first()) {
        launches.push_back(
            bind(QUADREL_KERNEL(measure_waves), kernels::PART_COUNT, influence_, spectrum_, placed_.parts()));
    }
    launches.push_back(bind(QUADREL_KERNEL(convolve), wave_count(mesh_), influence_, spectrum_, turn));
    launches.push_back(fourier_.backward);
    launches.push_back(bind(QUADREL_KERNEL(gather_forces), atoms, splines_, values_, placed_.mesh_forces(), turn));
    return launches;
}

void ParticleMesh::add_up_ranks() const {
    std::vector<float> reals = values_.read();
    ranks::Group& group = placed_.atoms().group();
    if (charges_.double_precision) {
        group.add_up(std::span(reinterpret_cast<double*>(reals.data()), reals.size() / 2));
    } else {
        group.add_up(std::span(reals));
    }
    values_.write(reals);
}

kernels::Totals ParticleMesh::constant_terms() const {
    const double alpha = mesh_.alpha;
    const double background = -std::numbers::pi * charges_.net * charges_.net / (2 * volume_ * alpha * alpha);
    kernels::Totals totals{};
    totals.energies[kernels::AS_COULOMB] = background - alpha * std::numbers::inv_sqrtpi * charges_.sum_of_squares;
    totals.virial = kernels::isotropic(background);
    return totals;
}

}  // namespace quadrel::md
