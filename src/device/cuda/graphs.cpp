#include "device/cuda/graphs.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "device/cuda/streams.hpp"

namespace quadrel::device::cuda {
namespace {

constexpr int first_version_with_loops = 12040;

/// Captures what `fill` puts in the work stream as a graph, and returns a function that launches that graph.
/// A copy of `launches` is kept with it, because they keep their buffers alive.
std::function<void()> capture(const Context& context, const std::function<void()>& fill, const auto& launches) {
    CUgraph graph = nullptr;
    check(driver().cuStreamBeginCapture(context.work(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "record a graph");
    fill();
    check(driver().cuStreamEndCapture(context.work(), &graph), "record a graph");

    CUgraphExec executable = nullptr;
    const CUresult result =
        driver().cuGraphInstantiateWithFlags(&executable, graph, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    driver().cuGraphDestroy(graph);
    check(result, "prepare a graph");
    const std::shared_ptr<CUgraphExec_st> owner(executable, driver().cuGraphExecDestroy);
    return [&context, owner, buffers_in_use = launches] {
        check(driver().cuGraphLaunch(owner.get(), context.work()), "launch a graph");
    };
}

}  // namespace

std::function<void()> record_graph(const Context& context, std::vector<Launch> launches) {
    const Launch all = in_sequence(std::move(launches));
    return capture(
        context, [&] { enqueue(all, context.work()); }, all);
}

bool graphs_can_loop(int compiler_version) {
    return std::min({CUDA_VERSION, driver_version(), compiler_version}) >= first_version_with_loops;
}

Source loop_source() {
    constexpr std::string_view text = R"(
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long handle, unsigned int value);
extern "C" __global__ void set_condition(unsigned long long handle, const unsigned int* flag) {
    cudaGraphSetConditional(handle, *flag);
}
)";
    return {"set_condition", {{"set_condition", text}}, {}};
}

#if CUDA_VERSION >= 12040

namespace {

/// The driver's functions for conditional nodes. They are loaded apart from the others, since older drivers lack them,
/// and by their versioned names, which mean the same in the headers of CUDA 12 and 13.
struct LoopDriver {
    SharedLibrary library = driver().library;
    QUADREL_IMPORT(cuStreamGetCaptureInfo_v3);
    QUADREL_IMPORT(cuStreamUpdateCaptureDependencies_v2);
    QUADREL_IMPORT(cuStreamBeginCaptureToGraph);
    QUADREL_IMPORT(cuGraphConditionalHandleCreate);
    QUADREL_IMPORT(cuGraphAddNode_v2);
};

/// The graph that a stream is being captured into, and the nodes that the stream's next work must wait for.
struct CapturePoint {
    CUgraph graph = nullptr;
    const CUgraphNode* nodes = nullptr;
    const CUgraphEdgeData* edges = nullptr;
    std::size_t count = 0;
};

CapturePoint capture_point(const LoopDriver& loops, CUstream stream) {
    CapturePoint point;
    CUstreamCaptureStatus status{};
    check(loops.cuStreamGetCaptureInfo_v3(stream, &status, nullptr, &point.graph, &point.nodes, &point.edges,
                                          &point.count),
          "record a loop");
    return point;
}

/// Adds a WHILE node to the graph that the work stream is being captured into. The kernel `set_condition` copies the
/// flag to the node's condition: once before the node, and again at the end of each iteration.
void append_loop(const Context& context, Program& program, const Buffer<std::uint32_t>& flag, const Launch& body) {
    static const LoopDriver loops;
    CUgraphConditionalHandle handle = 0;
    check(loops.cuGraphConditionalHandleCreate(&handle, capture_point(loops, context.work()).graph, context.handle(), 0,
                                               0),
          "record a loop");
    const Kernel<CUgraphConditionalHandle, const std::uint32_t*> kernel{"set_condition", nullptr};
    const Launch set_condition = program.bind(kernel, {}, handle, flag);
    enqueue(set_condition, context.work());

    CUgraphNodeParams params{};
    params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    params.conditional.handle = handle;
    params.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
    params.conditional.size = 1;
    params.conditional.ctx = context.handle();
    const CapturePoint point = capture_point(loops, context.work());
    CUgraphNode node = nullptr;
    check(loops.cuGraphAddNode_v2(&node, point.graph, point.nodes, point.edges, point.count, &params), "record a loop");
    check(loops.cuStreamUpdateCaptureDependencies_v2(context.work(), &node, nullptr, 1,
                                                     CU_STREAM_SET_CAPTURE_DEPENDENCIES),
          "record a loop");

    // The body is a graph of its own, which belongs to the node, and is captured through a second stream.
    const Stream inner = make_stream(lowest_priority);
    CUgraph body_graph = params.conditional.phGraph_out[0];
    check(loops.cuStreamBeginCaptureToGraph(inner.get(), body_graph, nullptr, nullptr, 0,
                                            CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
          "record a loop");
    enqueue(body, inner.get());
    enqueue(set_condition, inner.get());
    check(driver().cuStreamEndCapture(inner.get(), &body_graph), "record a loop");
}

}  // namespace

#endif

std::function<void()> record_graph_of_loops(const Context& context, [[maybe_unused]] Program& program,
                                            const std::vector<Loop>& loops) {
    QUADREL_ASSERT(CUDA_VERSION >= first_version_with_loops);
    const auto fill = [&] {
        for (const Loop& loop : loops) {
            enqueue(loop.start, context.work());
#if CUDA_VERSION >= 12040
            if (loop.flag.memory()) append_loop(context, program, loop.flag, loop.body);
#endif
        }
    };
    return capture(context, fill, loops);
}

}  // namespace quadrel::device::cuda
