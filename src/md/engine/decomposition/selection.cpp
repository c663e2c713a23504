#include "md/engine/decomposition/selection.hpp"

#include "md/engine/decomposition/domain.hpp"

namespace quadrel::md {

Selection::Selection(const DeviceAtoms& atoms, std::size_t items)
    : atoms_(&atoms), selected_(atoms.device().allocate<std::uint32_t>(atoms.communicator().is_alone() ? 0 : items)) {
    if (atoms.communicator().is_alone()) return;
    flags_ = std::make_unique<PrefixSum>(atoms, items);
    program_ = atoms.device().compile(domain_source());
}

device::Launch Selection::list() const {
    std::vector<device::Launch> launches = flags_->launches();
    launches.push_back(program_->bind(QUADREL_KERNEL(list_selected), atoms_->device().shape_for_items(selected_.size()),
                                      atoms_->control(), selected_before(),
                                      static_cast<std::uint32_t>(selected_.size()), selected_));
    return device::in_sequence(std::move(launches));
}

}  // namespace quadrel::md
