#include "md/model/held_snapshot.hpp"

#include <utility>

namespace quadrel::md {

Snapshot HeldSnapshot::whole() const {
    Snapshot snapshot = outline;
    for_each_atom_array(snapshot, [&]<class Item>(const std::string& name, std::vector<Item>& items, std::size_t) {
        items = arrays.at(name).whole<Item>();
    });
    return snapshot;
}

HeldSnapshot hold_on_host(Snapshot snapshot) {
    HeldSnapshot held{std::move(snapshot)};
    const auto take = [&]<class Item>(const std::string& name, std::vector<Item>& items, std::size_t width) {
        const auto kept = std::make_shared<const std::vector<Item>>(std::exchange(items, {}));
        const auto copy = [kept, width](IdRange ids, void* into) {
            std::copy_n(kept->data() + width * ids.first, width * ids.size(), static_cast<Item*>(into));
        };
        held.arrays[name] = {kept->size() / width, width * sizeof(Item), copy};
    };
    for_each_atom_array(held.outline, take);
    return held;
}

}  // namespace quadrel::md
