#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "device/buffer.hpp"

namespace quadrel::device {

struct SourceFile {
    std::string_view name;  ///< as an #include spells it
    std::string_view text;
};

/// Kernels in the dialect of kernel/dialect.h.
struct Source {
    std::string main;
    std::vector<SourceFile> files;  ///< `main` and what it includes, apart from the dialect
    std::map<std::string, int> defines;
    bool is_stacked = false;  ///< whether its kernels are for `Device::stack`, and for nothing else

    /// One text for a run-time compiler, with each #include of a known file resolved once.
    [[nodiscard]] std::string flattened() const;
};

struct Shape {
    std::size_t groups = 1;  ///< on the CPU, one group means one thread
    std::size_t group_size = 1;
    std::size_t local_bytes = 0;  ///< not zero exactly if the kernel is declared WITH_LOCAL_MEMORY
    bool starts_early = false;    ///< only for a kernel that calls await_earlier() before it touches memory
    std::size_t layers = 1;       ///< of a stacked launch, each with all the groups

    bool operator==(const Shape&) const = default;
};

/// A kernel with its arguments, ready to run any number of times. It keeps its buffers alive.
struct Launch {
    void* function = nullptr;  ///< the back end's handle
    Shape shape;
    std::vector<std::vector<std::byte>> arguments;
    std::vector<std::shared_ptr<Memory>> buffers;
    std::function<void()> on_host;

    // In place of a kernel, a launch may have one of these, or nothing.
    std::vector<Launch> parts;                 ///< to run in order
    std::function<void(void* queue)> enqueue;  ///< puts work in one of the back end's own streams or queues
    std::function<void()> host_callback{};     ///< the host's work between two launches, such as messages

    const char* name = nullptr;  ///< of what a profile shows as one kernel
    bool is_fork = false;        ///< whether `parts` may also run side by side; only a Batch asks
    bool awaits_others = false;  ///< whether `host_callback` waits for other processes; see `taking_turns`

    /// Whether it is no more than its `parts` in order.
    [[nodiscard]] bool is_sequence() const { return name == nullptr && !parts.empty(); }
};

Launch in_sequence(std::vector<Launch> parts);

/// `launch` with `Shape::starts_early`, which CUDA calls a programmatic dependent launch.
inline Launch starting_early(Launch launch) {
    launch.shape.starts_early = true;
    return launch;
}

/// Only `Device::run_with_host_callbacks` takes such a launch.
Launch host_callback(std::function<void()> work);

/// A host callback that waits for messages which an earlier one has started.
Launch awaiting_callback(std::function<void()> wait);

/// One launch that runs each branch in order. A branch that comes to an `awaiting_callback` first gives all the others
/// a turn, so their work goes on while its messages travel. The order follows from the branches alone.
Launch taking_turns(std::vector<Launch> branches);

/// A kernel's name and its C++ form. The CPU runs that form, and its signature checks launches on every device.
template <class... Parameters>
struct Kernel {
    const char* name;
    void (*on_host)(Parameters...);
};

template <class... Parameters>
Kernel(const char*, void (*)(Parameters...)) -> Kernel<Parameters...>;

#define QUADREL_KERNEL(name)             \
    ::quadrel::device::Kernel {          \
#name, &::quadrel::kernels::name \
    }

/// For a kernel that the CPU never runs. Its C++ form is only declared.
#define QUADREL_GPU_KERNEL(name)                                           \
    ::quadrel::device::Kernel {                                            \
#name, static_cast < decltype(&::quadrel::kernels::name)>(nullptr) \
    }

/// Compiled kernels. They must outlive their launches, and not the device.
class Program {
public:
    Program() = default;
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    virtual ~Program() = default;

    /// A pointer parameter takes a Buffer of its type; any other takes a value.
    template <class... Parameters, class... Arguments>
    Launch bind(Kernel<Parameters...> kernel, Shape shape, const Arguments&... arguments) {
        Launch launch{find(kernel.name), shape, {}, {}, {}, {}, {}, {}, kernel.name};
        [&](Parameters... values) {
            (launch.arguments.push_back(bytes_of(values)), ...);
            launch.on_host = [=] { kernel.on_host(values...); };
        }(pass(arguments, launch)...);
        return launch;
    }

    /// The largest group that the kernel can run in.
    [[nodiscard]] virtual std::size_t max_group_size(const char* kernel) = 0;

protected:
    virtual void* find(const char* kernel) = 0;

private:
    template <class T>
    static T* pass(const Buffer<T>& buffer, Launch& launch) {
        launch.buffers.push_back(buffer.memory());
        return static_cast<T*>(buffer.memory()->handle());
    }

    template <class T>
    requires std::is_trivially_copyable_v<T>
    static const T& pass(const T& value, Launch& /*launch*/) { return value; }

    template <class T>
    static std::vector<std::byte> bytes_of(const T& value) {
        const auto bytes = std::as_bytes(std::span(&value, 1));
        return {bytes.begin(), bytes.end()};
    }
};

}  // namespace quadrel::device
