// The program's line to the device process.
#pragma once

#include <mutex>
#include <span>

#include "client/api.hpp"
#include "protocol/codec.hpp"

namespace cudalab::client {

struct Answer {
    cudaError_t error = cudaSuccess;
    std::array<uint64_t, 3> values{};

    explicit operator bool() const { return error == cudaSuccess; }
};

// What the runtime keeps for each of the program's threads.
struct ThreadState {
    cudaError_t lastError = cudaSuccess;
    int device = 0;
    bool inHostFunction = false;
    bool inExchange = false;
};
ThreadState& thisThread();

// The API function, with the program's part of the stack.
protocol::Caller callerOf(const char* function);

// One request and its reply. It allocates only for a kernel's output, so the fault handler may use it.
Answer ask(const protocol::Caller& caller, const protocol::Request& request, protocol::Bytes tail = {},
           std::span<std::byte> data = {});
// A copy, with the bytes of its pageable side.
cudaError_t askToCopy(const protocol::Caller& caller, protocol::Copy copy);

// Leaves an error for cudaGetLastError.
cudaError_t returned(cudaError_t error);
bool deviceTracesCalls();

inline Answer call(const char* function, const protocol::Request& request, protocol::Bytes tail = {},
                   std::span<std::byte> data = {}) {
    const Answer answer = ask(callerOf(function), request, tail, data);
    returned(answer.error);
    return answer;
}

// For a function that hands the reply's first value to the program.
template <class T>
cudaError_t callFor(T* result, const char* function, const protocol::Request& request) {
    if (result == nullptr) return returned(cudaErrorInvalidValue);
    const Answer answer = call(function, request);
    if (answer) *result = fromWord<T>(answer.values[0]);
    return answer.error;
}

// For a function whose answer the client knows.
template <class T, class Value>
cudaError_t answerWith(T* result, const char* function, Value value) {
    if (result == nullptr) return returned(cudaErrorInvalidValue);
    const cudaError_t error = call(function, protocol::Plain{}).error;
    if (error == cudaSuccess) *result = static_cast<T>(value);
    return error;
}

cudaError_t unsupported(const char* function, std::string_view feature = {});

}  // namespace cudalab::client
