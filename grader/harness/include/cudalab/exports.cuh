// Lets a lab's exports.cu offer the student's functions to the grader:
//
//   #include <cudalab/exports.cuh>
//   #include CUDALAB_SUBMISSION
//   CUDALAB_KERNEL(scale, float*, float, int);
//   CUDALAB_FUNCTION(launchScale, float*, float, int);
//
// The types are those of the arguments that the grader passes, so the student's may be any that these convert to.
// This header comes first, to be out of reach of the student's macros.
#pragma once

#include <type_traits>
#include <utility>

#include "harness.hpp"

namespace cudalab_harness {

template <typename T>
T fromValue(const Value& value) {
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<T>(value.integer);
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(value.real);
    } else if constexpr (std::is_class_v<T>) {
        T object;
        __builtin_memcpy(static_cast<void*>(&object), value.bytes, sizeof object);
        return object;
    } else {
        return static_cast<T>(value.integer);
    }
}

template <typename T>
void toValue(const T& result, Value& value) {
    if constexpr (std::is_floating_point_v<T>) {
        value.kind = Value::Kind::real;
        value.real = result;
    } else if constexpr (std::is_pointer_v<T>) {
        value.kind = Value::Kind::natural;
        value.integer = reinterpret_cast<long long>(result);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        value.kind = std::is_unsigned_v<T> ? Value::Kind::natural : Value::Kind::integer;
        if (std::is_same_v<T, bool>) value.kind = Value::Kind::boolean;
        value.integer = static_cast<long long>(result);
    } else if constexpr (std::is_trivially_copyable_v<T> && sizeof(T) <= Value::capacity) {
        value.kind = Value::Kind::bytes;
        value.size = sizeof(T);
        __builtin_memcpy(value.bytes, &result, sizeof(T));
    }
}

// Caller::cudalabCall(shape, arguments...) calls one function, and exists only if that call is well-formed.
template <typename Caller, typename... Parameters>
class Export {
public:
    static bool cudalabAdd(const char* name) { return addExport(name, sizeof...(Parameters), invoke); }

private:
    static void invoke(const Value* arguments, const Shape& shape, Value& result) {
        attempt<Caller>(arguments, shape, result, std::index_sequence_for<Parameters...>{}, 0);
    }

    template <typename C, std::size_t... i,
              typename Result = decltype(C::cudalabCall(Shape{}, std::declval<Parameters>()...))>
    static void attempt(const Value* arguments, const Shape& shape, Value& result, std::index_sequence<i...>, int) {
        if constexpr (std::is_void_v<Result>) {
            C::cudalabCall(shape, fromValue<Parameters>(arguments[i])...);
        } else {
            toValue(C::cudalabCall(shape, fromValue<Parameters>(arguments[i])...), result);
        }
    }

    template <typename C, typename Indices>
    static void attempt(const Value*, const Shape&, Value&, Indices, long) {
        throw MissingFunction{};
    }
};

// A launch cannot be tested for being well-formed, so each kernel gets an overload that takes anything, as the worst
// match. Choosing it throws, before anything is launched.
struct Anything {
    Anything() = default;
    template <typename T>
    Anything(const T&) {
        throw MissingFunction{};
    }
};

}  // namespace cudalab_harness

// The macros below follow the submission, so they use no name that it might have taken.
using CudalabShape = cudalab_harness::Shape;
using CudalabAnything = cudalab_harness::Anything;
template <typename Caller, typename... Parameters>
using CudalabExport = cudalab_harness::Export<Caller, Parameters...>;
inline dim3 cudalabGrid(const CudalabShape& shape) { return {shape.grid[0], shape.grid[1], shape.grid[2]}; }
inline dim3 cudalabBlock(const CudalabShape& shape) { return {shape.block[0], shape.block[1], shape.block[2]}; }
inline unsigned cudalabShared(const CudalabShape& shape) { return shape.sharedBytes; }

// The linker sends the program's start here, and calls the submission's main __real_main.
extern "C" int __real_main(int, char**) __attribute__((weak));
extern "C" int __wrap_main(int argc, char** argv) { return cudalab_harness::start(argc, argv, __real_main); }

// The linker puts this in place of an exported function that is declared and never defined.
extern "C" void cudalabMissingFunction() { throw cudalab_harness::MissingFunction{}; }

#define CUDALAB_ADD_EXPORT(name, ...)                        \
    [[maybe_unused]] static const bool cudalabAdded_##name = \
        CudalabExport<CudalabCaller_##name, ##__VA_ARGS__>::cudalabAdd(#name)

// Offers `adapter`, which calls the student's function `name`, under that name.
#define CUDALAB_ADAPTED(name, adapter, ...)                                                             \
    struct CudalabCaller_##name {                                                                       \
        template <typename... CudalabTypes>                                                             \
        static auto cudalabCall(const CudalabShape&,                                                    \
                                CudalabTypes... cudalabValues) -> decltype(adapter(cudalabValues...)) { \
            return adapter(cudalabValues...);                                                           \
        }                                                                                               \
    };                                                                                                  \
    CUDALAB_ADD_EXPORT(name, ##__VA_ARGS__)

#define CUDALAB_FUNCTION(name, ...) CUDALAB_ADAPTED(name, name, ##__VA_ARGS__)

#define CUDALAB_FOUR_OF_ANYTHING CudalabAnything = {}, CudalabAnything = {}, CudalabAnything = {}, CudalabAnything = {}

#define CUDALAB_KERNEL(name, ...)                                                                         \
    template <typename = void>                                                                            \
    __global__ void name(CUDALAB_FOUR_OF_ANYTHING, CUDALAB_FOUR_OF_ANYTHING, CUDALAB_FOUR_OF_ANYTHING) {} \
    struct CudalabCaller_##name {                                                                         \
        template <typename... CudalabTypes>                                                               \
        static void cudalabCall(const CudalabShape& cudalabShape, CudalabTypes... cudalabValues) {        \
            name<<<cudalabGrid(cudalabShape), cudalabBlock(cudalabShape), cudalabShared(cudalabShape)>>>( \
                cudalabValues...);                                                                        \
        }                                                                                                 \
    };                                                                                                    \
    CUDALAB_ADD_EXPORT(name, ##__VA_ARGS__)
