#include "md/engine/forces/pme/particle_mesh.hpp"

#include <cmath>

#include "base/assertion.hpp"
#include "md/engine/forces/pme/next_meshes.hpp"
#include "md/engine/forces/pme/splines.hpp"
#include "md/engine/forces/pme/stencils.hpp"

namespace quadrel::kernels {

// The kernels of patches.gpu.h, which have no CPU version. Launches are checked against these signatures.
void spread_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, int share_bits, const float* splines,
                    uint64* charge_sums, uint* gate, uint parity);
void gather_patches(ATOM_PARAMETERS, Mesh mesh, PATCH_PARAMETERS, const float* splines, const float* potential,
                    double* mesh_forces, uint parity);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

/// In whole words of 16 bytes, as a patch is cleared.
std::size_t patch_bytes(kernels::Index3 size) {
    return sizeof(kernels::uint4) * ((size.x * size.y * size.z + 3) / 4);
}

/// Whether the 32-bit fixed-point sums of a patch are as accurate as fp32. The largest charge sets their unit, so they
/// are not if a few charges dwarf the rest: the largest must be under `most_excess` times the root mean square.
bool suits_patches(const MeshCharges& charges) {
    constexpr double most_excess = 8;
    return !charges.double_precision &&
           charges.count * std::pow(charges.largest / most_excess, 2) < charges.sum_of_squares;
}

kernels::Mesh describe_mesh(const MeshCharges& charges, const MeshSize& size, const comm::Communicator& communicator) {
    // The scale keeps every fixed-point sum under 2^62, even if all charges meet on one grid point.
    const double fixed_point_scale = std::ldexp(1, 61 - std::ilogb(std::max(charges.sum_of_absolute_charges, 1e-100)));
    const auto [x, y, z] = size.points;
    const kernels::Index3 points{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
    const comm::Share rows = communicator.share_of(y);
    return {.alpha = ewald_splitting(charges.coulomb),
            .fixed_point_scale = fixed_point_scale,
            .points = points,
            .order = size.order,
            .is_double = charges.double_precision ? 1 : 0,
            .corner = {},
            .brick = points,
            .first_row = static_cast<int>(rows.first),
            .rows = static_cast<int>(rows.size())};
}

std::vector<double> moduli_for(const MeshSize& size) {
    std::vector<double> factors;
    for (const std::uint32_t points : size.points) {
        std::ranges::copy(spline_moduli(size.order, points), std::back_inserter(factors));
    }
    return factors;
}

}  // namespace

device::Source mesh_source(int order, bool double_precision, bool is_split) {
    return engine_source("md/engine/forces/pme/patches.gpu.h",
                         {{"DOUBLE_PRECISION", double_precision}, {"ORDER", order}, {"IN_BRICK", is_split}});
}

MeshCharges::MeshCharges(const Coulomb& method, std::span<const double> charges, bool in_double)
    : coulomb(method), double_precision(in_double) {
    for (const double plain : charges) {
        const double charge = std::sqrt(coulomb.constant) * plain;
        net += charge;
        largest = std::max(largest, std::abs(charge));
        count += charge != 0 ? 1 : 0;
        sum_of_absolute_charges += std::abs(charge);
        sum_of_squares += charge * charge;
    }
}

void ParticleMesh::fit(std::unique_ptr<ParticleMesh>& mesh, const Box& planned, const IndexedAtoms& indexed,
                       const MeshCharges& charges, const device::Buffer<kernels::AtomClass>& classes) {
    const MeshSize size = choose_mesh(charges.coulomb, planned);
    if (mesh && mesh->size().points == size.points) return;
    mesh.reset();  // first, so that both need not fit
    mesh = std::make_unique<ParticleMesh>(indexed, charges, size, classes);
}

double ParticleMesh::bytes_for(const MeshSize& size, bool double_precision) {
    // Per grid point: one real for the mesh, one each for the spectrum and for LocalConvolution's half-transformed
    // waves, and half of one for the influence function.
    const double reals = 3.5 * (double_precision ? sizeof(double) : sizeof(float));
    return (reals + sizeof(std::uint64_t)) * size.points[0] * size.points[1] * size.points[2];
}

ParticleMesh::ParticleMesh(const IndexedAtoms& indexed, const MeshCharges& charges, const MeshSize& size,
                           device::Buffer<kernels::AtomClass> classes)
    : indexed_(indexed),
      charges_(charges),
      classes_(std::move(classes)),
      size_(size),
      mesh_(describe_mesh(charges, size, indexed.atoms().communicator())),
      program_(indexed.device().compile(
          mesh_source(size.order, charges.double_precision, !indexed.atoms().communicator().is_alone()))) {
    QUADREL_ASSERT(size.order == kernels::USUAL_ORDER || size.order == kernels::MOST_ORDER);
    device::Device& device = indexed.device();
    splines_ = upload_reals(device, mesh_, spline_table(size.order));
    moduli_ = device.upload(moduli_for(size));
    spectrum_ = allocate_reals(device, mesh_, std::size_t{2} * wave_count(mesh_));
    influence_ = allocate_reals(device, mesh_, wave_count(mesh_));
    gate_ = device.allocate<std::uint32_t>(1);
    if (!indexed.atoms().communicator().is_alone()) {
        slabs_.emplace(indexed.atoms(), mesh_, spectrum_, gate_);
        return;
    }
    allocate_brick();
    if (LocalConvolution::fits(mesh_, device.traits())) {
        local_convolution_.emplace(indexed.atoms(), mesh_);
    } else {
        fourier_ =
            device.plan_fourier({size.points, charges.double_precision, values_.memory(), spectrum_.memory(), gate_});
    }
}

std::vector<std::shared_ptr<device::Program>> ParticleMesh::compile_next(const Box& planned,
                                                                         std::span<const Axes> coupled) const {
    if (!local_convolution_) return {};  // no other program depends on the size
    device::Device& device = indexed_.device();
    std::vector<std::shared_ptr<device::Program>> programs;
    for (const MeshSize& size : next_meshes(charges_.coulomb, planned, coupled)) {
        const kernels::Mesh mesh = describe_mesh(charges_, size, indexed_.atoms().communicator());
        if (LocalConvolution::fits(mesh, device.traits())) programs.push_back(device.compile(convolution_source(mesh)));
    }
    return programs;
}

void ParticleMesh::allocate_brick() {
    device::Device& device = indexed_.device();
    charge_sums_ = device.upload(std::vector<std::uint64_t>(device.traits().is_host ? 0 : point_count(mesh_)));
    values_ = allocate_reals(device, mesh_, point_count(mesh_));
}

void ParticleMesh::use_cells(const Cells* cells) {
    cells_ = cells;
    owners_.clear();
    choose_patches();
}

void ParticleMesh::follow(const Decomposition& decomposition) {
    if (decomposition.owners == owners_) return;
    owners_ = decomposition.owners;
    const std::vector<Brick> bricks = find_bricks(mesh_, cells_, decomposition);
    const Brick& own = bricks[indexed_.atoms().communicator().rank()];
    mesh_.corner = own.corner;
    mesh_.brick = own.size;
    allocate_brick();
    choose_patches();
    fourier_ = slabs_->plan(bricks, values_);
}

void ParticleMesh::choose_patches() {
    has_patches_ = false;
    const device::Traits& device = indexed_.device().traits();
    if (cells_ == nullptr || device.is_host || cells_->grid().folded != 0 || !suits_patches(charges_)) return;
    const kernels::Grid& grid = cells_->grid();
    // A patch spans its tile, a margin on either side, and the width of a B-spline.
    const auto points_across = [&](int points, int brick, kernels::Axis axis) {
        return std::min(brick, (points - 1) / axis.tiles + 1 + 2 * kernels::PATCH_MARGIN + size_.order);
    };
    patch_size_ = {points_across(mesh_.points.x, mesh_.brick.x, grid.x),
                   points_across(mesh_.points.y, mesh_.brick.y, grid.y),
                   points_across(mesh_.points.z, mesh_.brick.z, grid.z)};
    has_patches_ = patch_bytes(patch_size_) <= device.local_bytes;
}

template <class Kernel, class... Arguments>
device::Launch ParticleMesh::bind(Kernel kernel, std::size_t items, const Arguments&... rest) const {
    return indexed_.atoms().bind_with(classes_, *program_, kernel, indexed_.device().shape_for_items(items), mesh_,
                                      rest...);
}

device::Launch ParticleMesh::follow_box() const {
    return bind(QUADREL_KERNEL(find_influence), wave_count(mesh_), moduli_, influence_);
}

template <class Kernel, class... Arguments>
device::Launch ParticleMesh::bind_to_patches(Kernel kernel, const Arguments&... rest) const {
    const std::size_t columns = (patch_size_.y * patch_size_.z + 31) / 32 * 32;
    const std::size_t tiles = kernels::tile_count(cells_->grid());
    const std::size_t units = indexed_.device().traits().compute_units;

    // Where the tiles queue for the compute units, four small groups on each hide more latency than two large ones. On
    // an H100 that saves dhfr27 3%.
    const std::size_t most = tiles > 2 * units ? kernels::MESH_GROUP / 2 : most_mesh_threads(mesh_, tiles, units);
    const device::Shape shape{tiles, std::min({columns, most, program_->max_group_size(kernel.name)}),
                              patch_bytes(patch_size_)};
    return indexed_.atoms().bind_with(classes_, *program_, kernel, shape, mesh_, cells_->grid(), cells_->starts(),
                                      patch_size_, rest...);
}

device::Launch ParticleMesh::spread(std::uint32_t parity) const {
    if (!has_patches_) {
        return bind(QUADREL_KERNEL(spread_charges), indexed_.atoms().size() * size_.order, splines_, charge_sums_,
                    values_, gate_, parity);
    }
    // The largest fraction of a charge that one grid point can get is (115 / 192)^3 at USUAL_ORDER, and less above it.
    constexpr double largest_share = 0.22;
    const int share_bits = std::ilogb(largest_share * charges_.largest * mesh_.fixed_point_scale) + 1;
    return bind_to_patches(QUADREL_GPU_KERNEL(spread_patches), share_bits, splines_, charge_sums_, gate_, parity);
}

device::Launch ParticleMesh::gather(std::uint32_t parity, const device::Buffer<double>& forces) const {
    if (has_patches_) {
        return device::starting_early(
            bind_to_patches(QUADREL_GPU_KERNEL(gather_patches), splines_, values_, forces, parity));
    }
    return bind(QUADREL_KERNEL(gather_forces), indexed_.atoms().size(), splines_, values_, forces, parity);
}

std::vector<device::Launch> ParticleMesh::launches(std::uint32_t parity, const device::Buffer<double>& forces,
                                                   const PartialSums<kernels::TermSums>& sums) const {
    std::vector<device::Launch> launches = find_potential(parity, charges_, sums);
    launches.push_back(gather(parity, forces));
    return launches;
}

std::vector<device::Launch> ParticleMesh::find_potential(std::uint32_t parity, const MeshCharges& charges,
                                                         const PartialSums<kernels::TermSums>& sums) const {
    device::Launch measuring;
    if (parity == kernels::MEASURING) {
        measuring = indexed_.atoms().bind(*program_, QUADREL_KERNEL(measure_waves), sums.shape(), mesh_, influence_,
                                          spectrum_, charges.net, charges.sum_of_squares, sums.parts(), sums.count());
    }
    if (local_convolution_) {
        return {spread(parity), local_convolution_->launch({charge_sums_, influence_, values_, spectrum_}, parity),
                measuring};
    }

    std::vector<device::Launch> launches{spread(parity)};
    if (charge_sums_.size() > 0) {
        launches.push_back(bind(QUADREL_KERNEL(read_charge_sums), point_count(mesh_), charge_sums_, values_, parity));
    }
    launches.insert(launches.end(), {fourier_.forward, measuring,
                                     bind(QUADREL_KERNEL(convolve), wave_count(mesh_), influence_, spectrum_, parity),
                                     fourier_.backward});
    return launches;
}

}  // namespace quadrel::md
