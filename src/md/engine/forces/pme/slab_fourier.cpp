#include "md/engine/forces/pme/slab_fourier.hpp"

#include <algorithm>

namespace quadrel::md {

device::Source slab_source() {
    return engine_source("md/engine/forces/pme/slabs.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

SlabFourier::SlabFourier(const DeviceAtoms& atoms, const kernels::Mesh& mesh, const device::Buffer<float>& spectrum,
                         const device::Buffer<std::uint32_t>& gate)
    : device_(atoms.device()),
      communicator_(atoms.communicator()),
      mesh_(mesh),
      planes_(communicator_.share_of(mesh.points.x).size()),
      depth_(mesh.points.z / 2 + 1),
      program_(device_.compile(slab_source())),
      exchanger_(device_, communicator_),
      slab_(device_.allocate<float>(floats_in(std::size_t{planes_} * mesh.points.y * mesh.points.z))),
      slab_waves_(device_.allocate<float>(floats_in(2 * depth_ * planes_ * mesh.points.y))),
      lines_(device_.allocate<float>(spectrum.size())) {
    using enum device::FourierJob::Axes;
    const auto plan_for = [&](std::uint32_t nx, std::uint32_t ny, const auto& from, const auto& to, auto axes) {
        if (nx == 0 || ny == 0) return device::Fourier{};  // there are more ranks than planes or rows
        const auto nz = static_cast<std::uint32_t>(mesh.points.z);
        return device_.plan_fourier({{nx, ny, nz}, mesh.is_double != 0, from.memory(), to.memory(), gate, axes});
    };
    of_planes_ = plan_for(planes_, mesh.points.y, slab_, slab_waves_, y_and_z);
    of_lines_ = plan_for(mesh.points.x, mesh.rows, lines_, spectrum, x);
}

void SlabFourier::for_each_overlap(const Brick& brick, int rank, const auto& visit) const {
    const comm::Share slab = communicator_.share_of(mesh_.points.x, rank);
    for (const int corner : {brick.corner.x, brick.corner.x - mesh_.points.x}) {
        const int first = std::max(corner, static_cast<int>(slab.first));
        const int end = std::min(corner + brick.size.x, static_cast<int>(slab.end));
        if (first < end) visit(first - corner, first - static_cast<int>(slab.first), end - first);
    }
}

device::Launch SlabFourier::exchange(const Exchanger::Load& out, const Exchanger::Load& in) {
    return device::in_sequence({device::host_callback([=, this] { exchanger_.start(out, in); }),
                                device::awaiting_callback([this] { exchanger_.finish(); })});
}

device::Fourier SlabFourier::plan(const std::vector<Brick>& bricks, const device::Buffer<float>& values) {
    const auto bytes_in = [&](std::size_t count) { return sizeof(float) * floats_in(count); };
    const auto plane_of = [](const Brick& brick) { return static_cast<std::size_t>(brick.size.y) * brick.size.z; };
    const Brick& own = bricks[communicator_.rank()];
    Exchanger::Load in_brick{values.memory().get(), {}};
    Exchanger::Load in_pieces{};
    std::vector<kernels::Piece> pieces;
    std::size_t piece_values = 0;
    RankCounts rows_in_slab;
    RankCounts rows_in_lines;
    for (int rank = 0; rank < communicator_.size(); ++rank) {
        for_each_overlap(own, rank, [&](int first, int /*first_in_slab*/, int planes) {
            in_brick.segments.push_back({rank, bytes_in(first * plane_of(own)), bytes_in(planes * plane_of(own))});
        });
        const Brick& other = bricks[rank];
        for_each_overlap(other, communicator_.rank(), [&](int /*first*/, int first_in_slab, int planes) {
            const std::size_t count = planes * plane_of(other);
            pieces.push_back({{first_in_slab, other.corner.y, other.corner.z},
                              {planes, other.size.y, other.size.z},
                              static_cast<std::uint32_t>(piece_values)});
            in_pieces.segments.push_back({rank, bytes_in(piece_values), bytes_in(count)});
            piece_values += count;
        });
        rows_in_slab.counts.push_back(planes_ * communicator_.share_of(mesh_.points.y, rank).size());
        rows_in_lines.counts.push_back(communicator_.share_of(mesh_.points.x, rank).size() * mesh_.rows);
    }
    device_.grow(message_, std::max(floats_in(piece_values), slab_waves_.size()));
    in_pieces.memory = message_.memory().get();
    const Exchanger::Load by_row_owner = Exchanger::by_rank(message_, rows_in_slab, floats_in(2 * depth_));
    const Exchanger::Load by_slab_owner = Exchanger::by_rank(lines_, rows_in_lines, floats_in(2 * depth_));

    const std::uint32_t rows = planes_ * mesh_.points.y;
    constexpr std::size_t group_size = 64;
    const device::Shape by_row{std::max(rows, 1U), group_size};
    const auto on_pieces = [&, table = device_.upload(pieces)](auto kernel) {
        return program_->bind(kernel, by_row, mesh_, slab_, rows, table, static_cast<std::uint32_t>(table.size()),
                              message_);
    };
    const auto group_rows = [&](int is_unpacking) {
        return program_->bind(QUADREL_KERNEL(group_rows_by_rank), by_row, mesh_, slab_waves_, planes_,
                              static_cast<std::uint32_t>(communicator_.size()), is_unpacking, message_);
    };
    return {device::in_sequence({exchange(in_brick, in_pieces), on_pieces(QUADREL_KERNEL(add_up_pieces)),
                                 of_planes_.forward, group_rows(0), exchange(by_row_owner, by_slab_owner),
                                 of_lines_.forward}),
            device::in_sequence({of_lines_.backward, exchange(by_slab_owner, by_row_owner), group_rows(1),
                                 of_planes_.backward, on_pieces(QUADREL_KERNEL(cut_out_pieces)),
                                 exchange(in_pieces, in_brick)})};
}

}  // namespace quadrel::md
