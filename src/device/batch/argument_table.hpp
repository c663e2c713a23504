#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/device.hpp"

namespace quadrel::device {

/// Longer arguments must be the same in all layers of a stacked launch.
inline constexpr std::size_t longest_own_argument = 256;

/// Whether two launches of kernels can be layers of one.
bool may_stack(const Launch& a, const Launch& b);

/// Bytes that the host collects piece by piece, and then sends to a device in few copies. Each piece knows its address
/// there from the start.
class ArgumentTable {
public:
    explicit ArgumentTable(Device& device) : device_(device) {}

    /// Returns the piece's address, which is a multiple of 16. Equal pieces share one.
    const void* add(std::span<const std::byte> piece);

    /// Takes its turn after the work that is queued.
    void upload() const;

    /// Forgets the pieces, and keeps the memory for the next.
    void clear();

private:
    struct Block {
        Buffer<std::byte> buffer;
        std::vector<std::byte> bytes{};
    };

    Device& device_;
    std::vector<Block> blocks_;
    std::unordered_map<std::string, const void*> addresses_;  ///< by content
};

}  // namespace quadrel::device
