#pragma once

#include <functional>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Takes the bulk of a System out of it, and keeps that compressed until it is wanted again: the labels, and the lists
/// of the topology except sites and position restraints. The steps do not read them once the ranks have their own
/// tables, but the last state's files and the diagnosis of a blow-up do. They stay in memory because the input's files
/// may change during a run, and a disk may fill.
///
/// Meanwhile those lists are empty. So what runs between the steps must take what it needs of them when it is made.
class PackedInput {
public:
    /// `system` must outlive this, and no other thread may be reading it.
    explicit PackedInput(System& system);

    /// Puts everything back as it was. Only the first call does anything.
    void unpack();

private:
    template <class Item>
    void pack_numbers(std::vector<Item>& list);
    template <class Label>
    void pack_labels(std::vector<Label>& list);

    std::vector<std::function<void()>> unpackers_;  ///< one for each list, with its compressed bytes
};

}  // namespace quadrel::md
