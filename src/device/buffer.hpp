#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace quadrel::device {

/// A block of a device's memory. It must not outlive the device.
class Memory {
public:
    Memory() = default;
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    virtual ~Memory() = default;

    // Both take their turn after the work that is queued. The host's side may be reused when they return.
    virtual void write(const void* source, std::size_t bytes) = 0;
    virtual void read(void* target, std::size_t bytes) const = 0;

    /// Reads beside the queued work, from any thread. What wrote the block must have finished.
    virtual void read_aside(void* target, std::size_t bytes) const = 0;

    /// What a kernel takes for this block: an address, or an OpenCL handle.
    [[nodiscard]] virtual void* handle() const = 0;
};

/// An array on a device. Copies refer to the same array. It starts with no defined content.
template <class T>
class Buffer {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<Memory> memory, std::size_t size) : memory_(std::move(memory)), size_(size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const std::shared_ptr<Memory>& memory() const { return memory_; }

    /// Fills the start of the array.
    void write(std::span<const T> values) const {
        if (!values.empty()) memory_->write(values.data(), values.size_bytes());  // OpenCL refuses an empty copy
    }

    [[nodiscard]] std::vector<T> read() const { return read(size_); }

    /// The start of the array.
    [[nodiscard]] std::vector<T> read(std::size_t count) const {
        std::vector<T> values(count);
        if (count > 0) memory_->read(values.data(), count * sizeof(T));
        return values;
    }

    [[nodiscard]] std::vector<T> read_aside() const {
        std::vector<T> values(size_);
        memory_->read_aside(values.data(), size_ * sizeof(T));
        return values;
    }

private:
    std::shared_ptr<Memory> memory_;
    std::size_t size_ = 0;
};

}  // namespace quadrel::device
