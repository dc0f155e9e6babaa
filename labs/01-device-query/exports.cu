#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

// The tests cannot read a std::string, and should not depend on how the student's structs are laid out.
struct CudalabFields {
    long long numbers[4];
    char text[256];
};

template <typename... Numbers>
CudalabFields cudalabFields(Numbers... numbers) {
    return {{static_cast<long long>(numbers)...}, {}};
}

template <typename Int>
auto cudalabQueryDevice(Int device) -> decltype(queryDevice(device), CudalabFields()) {
    const auto info = queryDevice(device);
    CudalabFields fields = cudalabFields(info.multiprocessors, info.blocksPerMultiprocessor,
                                         info.threadsPerMultiprocessor, info.threadsPerBlock);
    __builtin_strncpy(fields.text, &info.name[0], sizeof fields.text - 1);
    return fields;
}

template <typename Int>
auto cudalabQueryMemory(Int device) -> decltype(queryMemory(device), CudalabFields()) {
    const auto memory = queryMemory(device);
    return cudalabFields(memory.freeBytes, memory.totalBytes);
}

template <typename Int>
auto cudalabFillDevice(Int multiprocessors, Int blocksEach, Int threadsEach, Int threadsPerBlock,
                       Int wantedThreads) -> decltype(fillDevice(std::declval<DeviceInfo&>(), wantedThreads),
                                                      CudalabFields()) {
    DeviceInfo info{};
    info.multiprocessors = multiprocessors;
    info.blocksPerMultiprocessor = blocksEach;
    info.threadsPerMultiprocessor = threadsEach;
    info.threadsPerBlock = threadsPerBlock;
    const auto shape = fillDevice(info, wantedThreads);
    return cudalabFields(shape.blocks, shape.threadsPerBlock);
}

CUDALAB_FUNCTION(countDevices);
CUDALAB_ADAPTED(queryDevice, cudalabQueryDevice, int);
CUDALAB_ADAPTED(queryMemory, cudalabQueryMemory, int);
CUDALAB_ADAPTED(fillDevice, cudalabFillDevice, int, int, int, int, int);
CUDALAB_FUNCTION(report, int);
