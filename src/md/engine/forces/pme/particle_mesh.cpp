#include "md/engine/forces/pme/particle_mesh.hpp"

#include <cmath>
#include <numbers>

#include "md/engine/forces/pme/splines.hpp"
#include "md/engine/forces/pme/stencils.hpp"

namespace quadrel::kernels {

void spread_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, int share_bits, const float* splines, uint64* tallies,
                    uint* gate, uint turn);
void gather_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, const float* splines, const float* potential,
                    double* forces, uint turn);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

std::size_t patch_bytes(kernels::Index3 size) {
    return sizeof(float) * size.x * size.y * size.z;
}

/// A patch's 32 bits are as good as fp32, unless a few charges dwarf the rest.
bool suits_patches(const MeshCharges& charges) {
    constexpr double most_excess = 8;
    return !charges.double_precision &&
           charges.count * std::pow(charges.largest / most_excess, 2) < charges.sum_of_squares;
}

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
    return engine_source("md/engine/forces/pme/patches.gpu.h",
                         {{"DOUBLE_PRECISION", double_precision}, {"ORDER", order}});
}

MeshCharges::MeshCharges(const System& system, bool in_double)
    : coulomb(system.force_field.coulomb), double_precision(in_double) {
    for (const double plain : system.charges) {
        const double charge = std::sqrt(coulomb.constant) * plain;
        net += charge;
        largest = std::max(largest, std::abs(charge));
        count += charge != 0 ? 1 : 0;
        sum_of_sizes += std::abs(charge);
        sum_of_squares += charge * charge;
    }
}

double ParticleMesh::bytes_for(const MeshSize& size, bool double_precision) {
    const double reals = 3.5 * (double_precision ? sizeof(double) : sizeof(float));  // a value, two waves, an influence
    return (reals + sizeof(std::uint64_t)) * size.points[0] * size.points[1] * size.points[2];
}

ParticleMesh::ParticleMesh(const PlacedAtoms& placed, const MeshCharges& charges, const MeshSize& size)
    : placed_(placed),
      charges_(charges),
      size_(size),
      mesh_(describe_mesh(charges, size)),
      program_(placed.device().compile(mesh_source(size.order, charges.double_precision))) {
    device::Device& device = placed.device();
    splines_ = upload_reals(device, mesh_, spline_table(size.order));
    sharpening_ = device.upload(sharpening_for(size));
    tallies_ = device.upload(std::vector<std::uint64_t>(device.traits().is_host ? 0 : point_count(mesh_)));
    values_ = allocate_reals(device, mesh_, point_count(mesh_));
    spectrum_ = allocate_reals(device, mesh_, std::size_t{2} * wave_count(mesh_));
    influence_ = allocate_reals(device, mesh_, wave_count(mesh_));
    gate_ = device.allocate<std::uint32_t>(1);
    if (placed.atoms().group().is_alone() && LocalConvolution::fits(mesh_, device.traits())) {
        local_convolution_.emplace(placed.atoms(), mesh_);
    } else {
        fourier_ =
            device.plan_fourier({size.points, charges.double_precision, values_.memory(), spectrum_.memory(), gate_});
    }
}

void ParticleMesh::use_cells(const Cells* cells) {
    cells_ = nullptr;
    const device::Traits& device = placed_.device().traits();
    if (cells == nullptr || device.is_host || cells->grid().folded != 0 || !suits_patches(charges_)) return;
    const kernels::Grid& grid = cells->grid();
    const auto points_across = [&](int points, kernels::Axis axis) {
        return std::min(points, (points - 1) / axis.tiles + 1 + 2 * kernels::PATCH_MARGIN + size_.order);
    };
    patch_size_ = {points_across(mesh_.points.x, grid.x), points_across(mesh_.points.y, grid.y),
                   points_across(mesh_.points.z, grid.z)};
    if (patch_bytes(patch_size_) <= device.local_bytes) cells_ = cells;
}

template <class Kernel, class... Arguments>
device::Launch ParticleMesh::bind(Kernel kernel, std::size_t items, const Arguments&... rest) const {
    return placed_.atoms().bind(*program_, kernel, placed_.device().shape_for_items(items), mesh_, rest...);
}

void ParticleMesh::follow(const Box& box) {
    volume_ = box.volume();
    placed_.device().run(bind(QUADREL_KERNEL(find_influence), wave_count(mesh_), sharpening_, volume_, influence_));
}

template <class Kernel, class... Arguments>
device::Launch ParticleMesh::bind_to_patches(Kernel kernel, const Arguments&... rest) const {
    const std::size_t columns = (patch_size_.y * patch_size_.z + 31) / 32 * 32;
    const std::size_t tiles = kernels::tile_count(cells_->grid());
    const std::size_t most = most_mesh_threads(mesh_, tiles, placed_.device().traits().compute_units);
    const device::Shape shape{tiles, std::min({columns, most, program_->max_group_size(kernel.name)}),
                              patch_bytes(patch_size_)};
    return placed_.atoms().bind(*program_, kernel, shape, mesh_, cells_->grid(), cells_->starts(), patch_size_,
                                rest...);
}

device::Launch ParticleMesh::spread(std::uint32_t turn) const {
    if (cells_ == nullptr) {
        return bind(QUADREL_KERNEL(spread_charges), placed_.atoms().size() * size_.order, splines_, tallies_, values_,
                    gate_, turn);
    }
    constexpr double largest_share = 0.22;  // (115 / 192)^3, at the usual order
    const int share_bits = std::ilogb(largest_share * charges_.largest * mesh_.tally_scale) + 1;
    return bind_to_patches(QUADREL_GPU_KERNEL(spread_patches), share_bits, splines_, tallies_, gate_, turn);
}

device::Launch ParticleMesh::gather(std::uint32_t turn) const {
    const device::Buffer<double>& forces = placed_.mesh_forces();
    if (cells_ != nullptr) return bind_to_patches(QUADREL_GPU_KERNEL(gather_patches), splines_, values_, forces, turn);
    return bind(QUADREL_KERNEL(gather_forces), placed_.atoms().size(), splines_, values_, forces, turn);
}

std::vector<device::Launch> ParticleMesh::launches(std::uint32_t turn) const {
    const ranks::Group& group = placed_.atoms().group();
    device::Launch measuring;
    if (turn == kernels::MEASURING && group.is_first())
        measuring = bind(QUADREL_KERNEL(measure_waves), kernels::PART_COUNT, influence_, spectrum_, placed_.parts());
    if (local_convolution_) {
        return {spread(turn), local_convolution_->launch({tallies_, influence_, values_, spectrum_}, turn), measuring,
                gather(turn)};
    }

    std::vector<device::Launch> launches{spread(turn)};
    if (tallies_.size() > 0) {
        launches.push_back(bind(QUADREL_KERNEL(read_tallies), point_count(mesh_), tallies_, values_, turn));
    }
    if (!group.is_alone()) launches.push_back(device::interlude([this] { add_up_ranks(); }));
    launches.insert(launches.end(), {fourier_.forward, measuring,
                                     bind(QUADREL_KERNEL(convolve), wave_count(mesh_), influence_, spectrum_, turn),
                                     fourier_.backward, gather(turn)});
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
