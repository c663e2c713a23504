#include "device/batch/argument_table.hpp"

#include <algorithm>

namespace quadrel::device {

bool may_stack(const Launch& a, const Launch& b) {
    Shape shape = b.shape;
    shape.local_bytes = a.shape.local_bytes;  // all layers get the most that any needs
    const auto agree = [](const auto& one, const auto& other) {
        return one.size() <= longest_own_argument || one == other;
    };
    return a.function == b.function && std::string_view(a.name) == b.name && a.shape == shape &&
           std::ranges::equal(a.arguments, b.arguments, agree);
}

const void* ArgumentTable::add(std::span<const std::byte> piece) {
    constexpr std::size_t alignment = 16;
    constexpr std::size_t least_block = std::size_t{1} << 20;
    const void*& address = addresses_[{reinterpret_cast<const char*>(piece.data()), piece.size()}];
    if (address != nullptr) return address;

    const std::size_t size = (piece.size() + alignment - 1) / alignment * alignment;
    const auto has_room = [&](const Block& each) { return each.bytes.size() + size <= each.buffer.size(); };
    const auto found = std::ranges::find_if(blocks_, has_room);
    Block& block = found != blocks_.end()
                       ? *found
                       : blocks_.emplace_back(Block{device_.allocate<std::byte>(std::max(size, least_block))});
    const std::size_t start = block.bytes.size();
    block.bytes.insert(block.bytes.end(), piece.begin(), piece.end());
    block.bytes.resize(start + size);
    return address = static_cast<const std::byte*>(block.buffer.memory()->handle()) + start;
}

void ArgumentTable::upload() const {
    for (const Block& block : blocks_) block.buffer.write(block.bytes);
}

void ArgumentTable::clear() {
    addresses_.clear();
    for (Block& block : blocks_) block.bytes.clear();
}

}  // namespace quadrel::device
