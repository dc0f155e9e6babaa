// CUDA arrays and texture objects.
#include "client/arrays.hpp"

#include <cstring>

#include "base/texture.hpp"
#include "client/memory.hpp"

using namespace cudalab;
using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

std::optional<TextureDescriptor::Format> formatOf(const cudaChannelFormatDesc& format) {
    const std::array bits{format.x, format.y, format.z, format.w};
    const auto channels = static_cast<uint8_t>(std::ranges::find(bits, 0) - bits.begin());
    const bool uniform = std::ranges::count(bits, format.x) == channels && std::ranges::count(bits, 0) == 4 - channels;
    const bool sized = format.x == 32 || format.x == 16 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
    if (!uniform || !sized || channels == 3 || format.f > cudaChannelFormatKindFloat) return {};
    return {{static_cast<TextureDescriptor::Kind>(format.f), channels, static_cast<uint8_t>(format.x / 8)}};
}

cudaError_t allocateArray(const char* function, cudaArray_t* result, const cudaChannelFormatDesc* format,
                          cudaExtent extent, unsigned flags) {
    if (result == nullptr || format == nullptr || extent.width == 0) return returned(cudaErrorInvalidValue);
    if ((flags & cudaArrayCubemap) != 0) return unsupported(function, "cudaArrayCubemap");
    const auto texel = formatOf(*format);
    if (!texel) return returned(cudaErrorInvalidChannelDescriptor);
    cudaArray array{nullptr, *format, extent, flags, size_t{texel->channels} * texel->channelBytes};
    const size_t size =
        cappedProduct(cappedProduct(extent.width, array.elementBytes), cappedProduct(array.rows(), array.slices()));
    const cudaError_t error = allocate(function, &array.texels, size, Memory::array);
    if (error == cudaSuccess)
        *result = new cudaArray(array);  // never deleted, so that the device can explain a later use
    return error;
}

cudaError_t describe(const cudaResourceDesc& resource, TextureDescriptor& texture) {
    const cudaArray* array = resource.res.array.array;
    const auto& linear = resource.res.linear;
    const auto& pitched = resource.res.pitch2D;
    const bool isArray = resource.resType == cudaResourceTypeArray;
    const bool isLinear = resource.resType == cudaResourceTypeLinear;
    if (resource.resType == cudaResourceTypeMipmappedArray || (isArray && array == nullptr))
        return cudaErrorInvalidResourceHandle;
    const auto format = formatOf(isArray ? array->format : (isLinear ? linear.desc : pitched.desc));
    if (!format) return cudaErrorInvalidChannelDescriptor;
    texture.format = *format;
    const auto shape = [&](const void* texels, size_t rowBytes, size_t width, size_t height, size_t depth) {
        texture.texels = addressOf(texels);
        texture.rowBytes = rowBytes;
        texture.extent = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), static_cast<uint32_t>(depth)};
    };
    if (isArray)
        shape(array->texels, array->rowBytes(), array->extent.width, array->rows(), array->slices());
    else if (isLinear)
        shape(linear.devPtr, linear.sizeInBytes, linear.sizeInBytes / format->channels / format->channelBytes, 1, 1);
    else
        shape(pitched.devPtr, pitched.pitchInBytes, pitched.width, pitched.height, 1);
    constexpr uint64_t pitchAlignment = 32;
    const bool misaligned = !isArray && !isLinear && pitched.pitchInBytes % pitchAlignment != 0;
    return texture.texels == 0 || texture.extent[0] == 0 || misaligned ? cudaErrorInvalidValue : cudaSuccess;
}

}  // namespace

std::optional<Layout> cudaArray::layoutOf(const cudaPos& position, const Box& box) const {
    const auto fits = [](size_t first, size_t count, size_t room) { return first <= room && count <= room - first; };
    if (!fits(position.x, box.rowBytes, rowBytes()) || !fits(position.y, box.rows, rows()) ||
        !fits(position.z, box.slices, slices()))
        return {};
    return Layout{addressOf(texels) + (position.z * rows() + position.y) * rowBytes() + position.x, rowBytes(),
                  rowBytes() * rows()};
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return allocateArray(__func__, array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return allocateArray(__func__, array, format, extent, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return release(__func__, array ? array->texels : nullptr, Memory::array);
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return array ? answerWith(format, __func__, array->format) : returned(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    if (array == nullptr) return returned(cudaErrorInvalidResourceHandle);
    if (format != nullptr) *format = array->format;
    if (extent != nullptr) *extent = array->extent;
    if (flags != nullptr) *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
    if (object == nullptr || resource == nullptr || sampling == nullptr) return returned(cudaErrorInvalidValue);
    if (view != nullptr || sampling->sRGB != 0) return unsupported(__func__, "a resource view or sRGB");
    TextureDescriptor texture;
    if (const cudaError_t error = describe(*resource, texture)) return returned(error);
    const bool normalizes = sampling->readMode == cudaReadModeNormalizedFloat;
    const bool isInteger = texture.format.kind != TextureDescriptor::Kind::floating;
    if (normalizes && (!isInteger || texture.format.channelBytes == 4)) return returned(cudaErrorInvalidNormSetting);
    if (sampling->filterMode == cudaFilterModeLinear && isInteger && !normalizes)
        return returned(cudaErrorInvalidFilterSetting);
    texture.format.readsNormalized = normalizes;
    if (resource->resType == cudaResourceTypeLinear) {
        texture.sampling.addressing.fill(TextureDescriptor::Addressing::border);
    } else {
        for (size_t axis = 0; axis < 3; ++axis)
            texture.sampling.addressing[axis] =
                static_cast<TextureDescriptor::Addressing>(sampling->addressMode[axis] & 3);
        texture.sampling.normalizedCoordinates = sampling->normalizedCoords != 0;
        texture.sampling.linearFilter = sampling->filterMode == cudaFilterModeLinear;
        std::memcpy(texture.borderColor.data(), sampling->borderColor, sizeof texture.borderColor);
    }
    const Answer answer = call(__func__, CreateTexture{}, bytesOf(texture));
    if (answer) *object = answer.values[0];
    return answer.error;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return call(__func__, DestroyTexture{object}).error;
}
