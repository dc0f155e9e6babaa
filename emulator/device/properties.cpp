#include "device/properties.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "base/error.hpp"
#include "base/spec.hpp"
#include "base/text.hpp"

namespace cudalab::device {
namespace {

struct Field {
    std::string_view name;
    size_t offset;
    size_t size;
    int attribute;
    int64_t value;
};

constexpr int noAttribute = 0;
constexpr int cudaDevAttrNone = noAttribute;

#define CUDALAB_FIELD(member, attribute, value) \
    Field { #member, offsetof(cudaDeviceProp, member), sizeof(cudaDeviceProp::member), cudaDevAttr##attribute, value }

constexpr std::array fields{
    CUDALAB_FIELD(totalGlobalMem, None, spec::globalBytes),
    CUDALAB_FIELD(sharedMemPerBlock, MaxSharedMemoryPerBlock, spec::sharedPerBlock),
    CUDALAB_FIELD(regsPerBlock, MaxRegistersPerBlock, spec::registersPerMultiprocessor),
    CUDALAB_FIELD(warpSize, WarpSize, spec::warpSize),
    CUDALAB_FIELD(memPitch, MaxPitch, INT32_MAX),
    CUDALAB_FIELD(maxThreadsPerBlock, MaxThreadsPerBlock, spec::threadsPerBlock),
    CUDALAB_FIELD(maxThreadsDim[0], MaxBlockDimX, spec::maxBlock[0]),
    CUDALAB_FIELD(maxThreadsDim[1], MaxBlockDimY, spec::maxBlock[1]),
    CUDALAB_FIELD(maxThreadsDim[2], MaxBlockDimZ, spec::maxBlock[2]),
    CUDALAB_FIELD(maxGridSize[0], MaxGridDimX, spec::maxGrid[0]),
    CUDALAB_FIELD(maxGridSize[1], MaxGridDimY, spec::maxGrid[1]),
    CUDALAB_FIELD(maxGridSize[2], MaxGridDimZ, spec::maxGrid[2]),
    CUDALAB_FIELD(totalConstMem, TotalConstantMemory, spec::constantBytes),
    CUDALAB_FIELD(major, ComputeCapabilityMajor, spec::major),
    CUDALAB_FIELD(minor, ComputeCapabilityMinor, spec::minor),
    CUDALAB_FIELD(textureAlignment, TextureAlignment, 512),
    CUDALAB_FIELD(texturePitchAlignment, TexturePitchAlignment, 32),
    CUDALAB_FIELD(multiProcessorCount, MultiProcessorCount, spec::multiprocessors),
    CUDALAB_FIELD(integrated, Integrated, 0),
    CUDALAB_FIELD(canMapHostMemory, CanMapHostMemory, 1),
    CUDALAB_FIELD(maxTexture1D, MaxTexture1DWidth, 131072),
    CUDALAB_FIELD(maxTexture2D[0], MaxTexture2DWidth, 131072),
    CUDALAB_FIELD(maxTexture2D[1], MaxTexture2DHeight, 65536),
    CUDALAB_FIELD(maxTexture2DLinear[0], MaxTexture2DLinearWidth, 131072),
    CUDALAB_FIELD(maxTexture2DLinear[1], MaxTexture2DLinearHeight, 65000),
    CUDALAB_FIELD(maxTexture2DLinear[2], MaxTexture2DLinearPitch, 2097120),
    CUDALAB_FIELD(maxTexture3D[0], MaxTexture3DWidth, 16384),
    CUDALAB_FIELD(maxTexture3D[1], MaxTexture3DHeight, 16384),
    CUDALAB_FIELD(maxTexture3D[2], MaxTexture3DDepth, 16384),
    CUDALAB_FIELD(maxTexture1DLayered[0], MaxTexture1DLayeredWidth, 32768),
    CUDALAB_FIELD(maxTexture1DLayered[1], MaxTexture1DLayeredLayers, 2048),
    CUDALAB_FIELD(maxTexture2DLayered[0], MaxTexture2DLayeredWidth, 32768),
    CUDALAB_FIELD(maxTexture2DLayered[1], MaxTexture2DLayeredHeight, 32768),
    CUDALAB_FIELD(maxTexture2DLayered[2], MaxTexture2DLayeredLayers, 2048),
    CUDALAB_FIELD(surfaceAlignment, SurfaceAlignment, 512),
    CUDALAB_FIELD(concurrentKernels, ConcurrentKernels, 1),
    CUDALAB_FIELD(ECCEnabled, EccEnabled, 0),
    CUDALAB_FIELD(pciBusID, PciBusId, 1),
    CUDALAB_FIELD(asyncEngineCount, AsyncEngineCount, 2),
    CUDALAB_FIELD(unifiedAddressing, UnifiedAddressing, 1),
    CUDALAB_FIELD(memoryBusWidth, GlobalMemoryBusWidth, spec::memoryBusBits),
    CUDALAB_FIELD(l2CacheSize, L2CacheSize, spec::l2Bytes),
    CUDALAB_FIELD(persistingL2CacheMaxSize, MaxPersistingL2CacheSize, 0),
    CUDALAB_FIELD(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, spec::threadsPerMultiprocessor),
    CUDALAB_FIELD(streamPrioritiesSupported, StreamPrioritiesSupported, 1),
    CUDALAB_FIELD(globalL1CacheSupported, GlobalL1CacheSupported, 1),
    CUDALAB_FIELD(localL1CacheSupported, LocalL1CacheSupported, 1),
    CUDALAB_FIELD(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, spec::sharedPerMultiprocessor),
    CUDALAB_FIELD(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, spec::registersPerMultiprocessor),
    CUDALAB_FIELD(managedMemory, ManagedMemory, 1),
    CUDALAB_FIELD(pageableMemoryAccess, PageableMemoryAccess, 0),
    CUDALAB_FIELD(concurrentManagedAccess, ConcurrentManagedAccess, 1),
    CUDALAB_FIELD(computePreemptionSupported, ComputePreemptionSupported, 1),
    CUDALAB_FIELD(cooperativeLaunch, CooperativeLaunch, 1),
    CUDALAB_FIELD(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, spec::sharedPerBlockOptIn),
    CUDALAB_FIELD(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, spec::blocksPerMultiprocessor),
    CUDALAB_FIELD(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, spec::sharedReservedPerBlock),
    CUDALAB_FIELD(hostRegisterSupported, HostRegisterSupported, 1),
    CUDALAB_FIELD(memoryPoolsSupported, MemoryPoolsSupported, 1),
};

#undef CUDALAB_FIELD

// Both hosts are little-endian, so the low bytes serve an int and a size_t alike.
void store(cudaDeviceProp& properties, const Field& field, int64_t value) {
    std::memcpy(reinterpret_cast<std::byte*>(&properties) + field.offset, &value, field.size);
}

}  // namespace

PresentedDevice::PresentedDevice(int index) {
    for (const Field& field : fields) store(properties, field, field.value);
    setName(spec::name);
    properties.pciBusID += index;
    properties.uuid.bytes[0] = static_cast<char>(index + 1);
}

void PresentedDevice::set(std::string_view field, int64_t value) {
    if (field == "freeMemory") {
        freeMemory = value;
        return;
    }
    const auto* known = std::ranges::find(fields, field, &Field::name);
    if (known == fields.end()) throw Malformed(concat("no device property is called ", field));
    store(properties, *known, value);
}

void PresentedDevice::setName(std::string_view name) {
    std::ranges::fill(properties.name, '\0');
    name.copy(static_cast<char*>(properties.name), sizeof properties.name - 1);
}

std::optional<int> PresentedDevice::attribute(int64_t attribute) const {
    if (attribute <= noAttribute || attribute >= cudaDevAttrMax) return {};
    if (const auto* field = std::ranges::find(fields, attribute, &Field::attribute); field != fields.end()) {
        int value = 0;
        std::memcpy(&value, reinterpret_cast<const std::byte*>(&properties) + field->offset, sizeof value);
        return value;
    }
    switch (attribute) {
        case cudaDevAttrClockRate:
            return spec::clockKilohertz;
        case cudaDevAttrMemoryClockRate:
            return spec::memoryClockKilohertz;
        case cudaDevAttrGpuOverlap:
            return 1;
        case cudaDevAttrSingleToDoublePrecisionPerfRatio:
            return 2;
        case cudaDevAttrMaxTexture1DLinearWidth:
            return 1 << 28;
        default:
            return 0;
    }
}

}  // namespace cudalab::device
