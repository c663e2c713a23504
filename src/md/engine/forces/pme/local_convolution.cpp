#include "md/engine/forces/pme/local_convolution.hpp"

#include <numbers>

namespace quadrel::kernels {

// The kernels of convolution.gpu.h, which have no CPU version. Launches are checked against these signatures.
void transform_charge_sums(ATOM_PARAMETERS, Mesh mesh, const float* roots, uint64* charge_sums, float* waves,
                           uint parity);
void convolve_lines(ATOM_PARAMETERS, Mesh mesh, const float* roots, const float* influence, const float* waves,
                    float* conjugates, float* spectrum, uint parity);
void transform_back(ATOM_PARAMETERS, Mesh mesh, const float* roots, float* conjugates, uint parity);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

std::size_t complex_bytes(const kernels::Mesh& mesh) {
    return 2 * (mesh.is_double != 0 ? sizeof(double) : sizeof(float));
}

/// The local memory of a group that transforms a plane: its rows, padded to an odd length, and two digit-reversal
/// tables.
std::size_t plane_bytes(const kernels::Mesh& mesh) {
    return complex_bytes(mesh) * mesh.points.y * (mesh.points.z / 2 | 1) +
           sizeof(std::uint16_t) * (mesh.points.y + mesh.points.z / 2);
}

/// The local memory of a group of convolve_lines: its lines and their mirror images, once for the charges and once for
/// the potential, and a digit-reversal table.
std::size_t line_bytes(const kernels::Mesh& mesh) {
    return complex_bytes(mesh) * 4 * kernels::LINES_IN_GROUP * (mesh.points.x | 1) +
           sizeof(std::uint16_t) * mesh.points.x;
}

/// The roots of unity exp(-2 pi i k / length), as real and imaginary parts, in the order that convolution.gpu.h
/// expects.
std::vector<double> roots_for(const kernels::Mesh& mesh) {
    std::vector<double> parts;
    for (const int length : {mesh.points.x, mesh.points.y, mesh.points.z / 2, mesh.points.z}) {
        for (int k = 0; k < length; ++k) {
            const double angle = -2 * std::numbers::pi * k / length;
            parts.insert(parts.end(), {std::cos(angle), std::sin(angle)});
        }
    }
    return parts;
}

}  // namespace

device::Source convolution_source(const kernels::Mesh& mesh) {
    return engine_source("md/engine/forces/pme/convolution.gpu.h", {{"DOUBLE_PRECISION", mesh.is_double},
                                                                    {"POINTS_X", mesh.points.x},
                                                                    {"POINTS_Y", mesh.points.y},
                                                                    {"POINTS_Z", mesh.points.z}});
}

device::Buffer<float> allocate_reals(device::Device& device, const kernels::Mesh& mesh, std::size_t count) {
    return device.allocate<float>(mesh.is_double != 0 ? 2 * count : count);
}

device::Buffer<float> upload_reals(device::Device& device, const kernels::Mesh& mesh,
                                   const std::vector<double>& reals) {
    device::Buffer<float> buffer = allocate_reals(device, mesh, reals.size());
    std::vector<float> packed(buffer.size());
    for (std::uint32_t index = 0; index < reals.size(); ++index) set_value(mesh, packed.data(), index, reals[index]);
    buffer.write(packed);
    return buffer;
}

bool LocalConvolution::fits(const kernels::Mesh& mesh, const device::Traits& device) {
    const auto [x, y, z] = mesh.points;
    return !device.is_host && std::max({x, y, z}) <= kernels::MOST_LINE_POINTS &&
           std::max(plane_bytes(mesh), line_bytes(mesh)) <= device.local_bytes;
}

LocalConvolution::LocalConvolution(const DeviceAtoms& atoms, const kernels::Mesh& mesh)
    : atoms_(atoms),
      mesh_(mesh),
      program_(atoms.device().compile(convolution_source(mesh))),
      roots_(upload_reals(atoms.device(), mesh, roots_for(mesh))),
      waves_(allocate_reals(atoms.device(), mesh, point_count(mesh))) {}

device::Launch LocalConvolution::launch(const Arrays& arrays, std::uint32_t parity) const {
    using namespace kernels;
    const device::Traits& device = atoms_.device().traits();
    const auto threads_for = [&](std::size_t points, std::size_t most) {
        return std::min({most, device.max_group_size, (points / 4 + 31) / 32 * 32});
    };
    const auto [x, y, z] = mesh_.points;
    const device::Shape by_plane{static_cast<std::size_t>(x),
                                 threads_for(y * z / 2, most_mesh_threads(mesh_, x, device.compute_units)),
                                 plane_bytes(mesh_)};
    const device::Shape by_lines{static_cast<std::size_t>(((y / 2 + 1) * (z / 2) - 1) / LINES_IN_GROUP + 1),
                                 threads_for(2 * LINES_IN_GROUP * x, LINE_GROUP), line_bytes(mesh_)};
    const auto bind = [&](auto kernel, device::Shape shape, const auto&... buffers) {
        return device::starting_early(atoms_.bind(*program_, kernel, shape, mesh_, roots_, buffers..., parity));
    };
    return device::in_sequence({bind(QUADREL_GPU_KERNEL(transform_charge_sums), by_plane, arrays.charge_sums, waves_),
                                bind(QUADREL_GPU_KERNEL(convolve_lines), by_lines, arrays.influence, waves_,
                                     arrays.potential, arrays.spectrum),
                                bind(QUADREL_GPU_KERNEL(transform_back), by_plane, arrays.potential)});
}

}  // namespace quadrel::md
