#include "device/cuda/streams.hpp"

#include <algorithm>

namespace quadrel::device::cuda {
namespace {

/// What `later` gets from now on waits for what `earlier` has now. While a graph is recorded this is an edge, and it
/// draws `later` into the recording. The event is free again at once.
void order(CUstream earlier, CUstream later, const Event& event) {
    check(driver().cuEventRecord(event.get(), earlier), "mark a stream");
    check(driver().cuStreamWaitEvent(later, event.get(), 0), "join two streams");
}

struct SideBranch {
    Launch work;
    Stream stream;
    Event start = make_event(CU_EVENT_DISABLE_TIMING);
    Event end = make_event(CU_EVENT_DISABLE_TIMING);
};

}  // namespace

Stream make_stream(int rank) {
    int least = 0;
    int greatest = 0;  // the lower number
    check(driver().cuCtxGetStreamPriorityRange(&least, &greatest), "read the priorities of streams");
    CUstream stream = nullptr;
    check(driver().cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, std::min(greatest + rank, least)),
          "create a stream");
    return {stream, driver().cuStreamDestroy};
}

Event make_event(CUevent_flags flags) {
    CUevent event = nullptr;
    check(driver().cuEventCreate(&event, flags), "create an event");
    return {event, driver().cuEventDestroy};
}

void enqueue(const Launch& launch, CUstream stream) {
    for (const Launch& part : launch.parts) enqueue(part, stream);
    if (launch.enqueue) launch.enqueue(stream);
    if (launch.function == nullptr) return;

    std::vector<void*> arguments;
    arguments.reserve(launch.arguments.size());
    for (const auto& bytes : launch.arguments) arguments.push_back(const_cast<std::byte*>(bytes.data()));
    const Shape& shape = launch.shape;
    CUlaunchAttribute early{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {}, {}};
    early.value.programmaticStreamSerializationAllowed = 1;
    CUlaunchConfig config{};
    config.gridDimX = shape.groups;
    config.blockDimX = shape.group_size;
    config.gridDimY = shape.layers;
    config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
    config.sharedMemBytes = shape.local_bytes;
    config.hStream = stream;
    config.attrs = &early;
    config.numAttrs = shape.starts_early ? 1 : 0;
    check(driver().cuLaunchKernelEx(&config, static_cast<CUfunction>(launch.function), arguments.data(), nullptr),
          "launch a kernel");
}

Launch in_forked_streams(const Context& context, std::vector<std::vector<Launch>> branches) {
    std::erase_if(branches, [](const auto& branch) { return branch.empty(); });
    if (branches.empty()) return {};

    // The last branch stays in the main stream, which has the least priority.
    Launch last = in_sequence(std::move(branches.back()));
    branches.pop_back();
    context.enter();
    std::vector<SideBranch> sides;
    sides.reserve(branches.size());
    for (auto& branch : branches) {
        sides.push_back({in_sequence(std::move(branch)), make_stream(static_cast<int>(sides.size()))});
    }

    Launch launch;
    launch.enqueue = [sides = std::move(sides), last = std::move(last)](void* queue) {
        auto* const main = static_cast<CUstream>(queue);
        for (const SideBranch& side : sides) {
            order(main, side.stream.get(), side.start);
            enqueue(side.work, side.stream.get());
        }
        enqueue(last, main);
        for (const SideBranch& side : sides) order(side.stream.get(), main, side.end);
    };
    return launch;
}

}  // namespace quadrel::device::cuda
