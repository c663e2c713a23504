#pragma once

#include <memory>
#include <optional>

#include "md/engine/neighbour/neighbour_lists.hpp"
#include "md/physics/pair/force_table.hpp"

namespace quadrel::md {

/// The source and the defines of the program in atom_list_table_step.gpu.h.
device::Source table_step_source(const TilePlan& plan, std::size_t type_count, std::size_t copies);

/// The pair forces of a step from a force table in local memory, which a GPU reads much faster than the splines.
class TableStep {
public:
    /// There is none unless the lists are a GPU's atom lists in fp32, splines are the only pair force, and their force
    /// table fits. `lists` must outlive the result.
    static std::optional<TableStep> if_suited(const NeighbourLists& lists, const ForceField& force_field);

    [[nodiscard]] device::Launch launch(std::uint32_t parity, AtomsCovered covered) const;

private:
    TableStep(const NeighbourLists& lists, std::uint32_t type_count, const ForceTable& table, std::size_t copies);

    const NeighbourLists& lists_;
    std::uint32_t type_count_;
    int low_bits_;
    std::size_t copies_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<kernels::ForceCurve> curves_;
    device::Buffer<kernels::ForcePiece> rows_;
};

}  // namespace quadrel::md
