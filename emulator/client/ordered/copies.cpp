// Copies and memsets.
#include "client/arrays.hpp"
#include "client/ordered/default_stream.hpp"

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

cudaError_t later(Operation operation, cudaStream_t stream) { return enqueue(std::move(operation), streamOf(stream)); }

cudaError_t now(Operation operation) {
    const auto makeSynchronous = [](auto& arguments) {
        if constexpr (requires { arguments.async; }) arguments.async = 0;
    };
    std::visit(makeSynchronous, operation.request);
    const cudaError_t error = refuseDuringCapture(Hazard::waitsForStream, streamOf(nullptr));
    return error != cudaSuccess ? error : later(std::move(operation), nullptr);
}

Operation rowsOf(const char* function, std::optional<Layout> to, std::optional<Layout> from, const Box& box,
                 cudaMemcpyKind kind) {
    if (!to || !from) return {.error = cudaErrorInvalidValue};
    return {callerOf(function), Copy{.to = *to, .from = *from, .box = box, .direction = kind, .async = 1}};
}

Layout pitched(const void* pointer, size_t pitch) { return {addressOf(pointer), pitch}; }

std::optional<Layout> within(cudaArray_const_t array, size_t x, size_t y, const Box& box) {
    return array ? array->layoutOf({x, y, 0}, box) : std::nullopt;
}

// For the calls that treat an array as one long row.
std::optional<Layout> flat(cudaArray_const_t array, size_t x, size_t y, size_t bytes) {
    const std::optional<Layout> start = within(array, x, y, {});
    return start ? std::optional(Layout{start->address, bytes}) : std::nullopt;
}

Operation fillOf(const char* function, const Layout& to, const Box& box, int value) {
    return {callerOf(function),
            Fill{.to = to, .box = box, .value = static_cast<uint8_t>(value), .valueBytes = 1, .async = 1}};
}

Operation fillOf(const char* function, const cudaPitchedPtr& to, const cudaExtent& extent, int value) {
    return fillOf(function, {addressOf(to.ptr), to.pitch, to.pitch * to.ysize},
                  {extent.width, extent.height, extent.depth}, value);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return now(copyOf(__func__, to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return later(copyOf(__func__, to, from, bytes, kind), stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return now(rowsOf(__func__, pitched(to, toPitch), pitched(from, fromPitch), {width, height}, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
    return later(rowsOf(__func__, pitched(to, toPitch), pitched(from, fromPitch), {width, height}, kind), stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return now(copyOf(__func__, copy)); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
    return later(copyOf(__func__, copy), stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return now(symbolCopyOf(__func__, true, symbol, offset, from, bytes, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return later(symbolCopyOf(__func__, true, symbol, offset, from, bytes, kind), stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return now(symbolCopyOf(__func__, false, symbol, offset, to, bytes, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return later(symbolCopyOf(__func__, false, symbol, offset, to, bytes, kind), stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return now(rowsOf(__func__, within(to, x, y, {width, height}), pitched(from, pitch), {width, height}, kind));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return later(rowsOf(__func__, within(to, x, y, {width, height}), pitched(from, pitch), {width, height}, kind),
                 stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return now(rowsOf(__func__, pitched(to, pitch), within(from, x, y, {width, height}), {width, height}, kind));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return later(rowsOf(__func__, pitched(to, pitch), within(from, x, y, {width, height}), {width, height}, kind),
                 stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return now(rowsOf(__func__, flat(to, x, y, bytes), pitched(from, bytes), {bytes}, kind));
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    return now(rowsOf(__func__, pitched(to, bytes), flat(from, x, y, bytes), {bytes}, kind));
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return now(fillOf(__func__, pitched(to, bytes), {bytes}, value));
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    return later(fillOf(__func__, pitched(to, bytes), {bytes}, value), stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return now(fillOf(__func__, pitched(to, pitch), {width, height}, value));
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return later(fillOf(__func__, pitched(to, pitch), {width, height}, value), stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return now(fillOf(__func__, to, extent, value));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return later(fillOf(__func__, to, extent, value), stream);
}
