// Texture objects over linear memory and over an array. Reading past the edge of one is defined.
#include "testbed.cuh"
__global__ void fetch(cudaTextureObject_t texture, float* out) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, 127 - threadIdx.x);
}
__global__ void sample(cudaTextureObject_t texture, float* out, float scale) {
    out[threadIdx.x] =
        tex2D<float>(texture, (threadIdx.x % 16 * 1.5f - 3.25f) * scale, (threadIdx.x / 16 * 2.5f - 1.75f) * 2 * scale);
}
int main() {
    Array<float> in(randomNumbers(128, 100)), out(128);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {in.data, format, 128 * sizeof(float)};
    cudaTextureDesc reading{};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
    fetch<<<1, 128>>>(texture, out);
    out.show("linear memory");
    cudaDestroyTextureObject(texture);
    cudaArray_t array;
    cudaMallocArray(&array, &format, 16, 8);
    cudaMemcpy2DToArray(array, 0, 0, in.read().data(), 16 * sizeof(float), 16 * sizeof(float), 8,
                        cudaMemcpyHostToDevice);
    resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    for (auto filter : {cudaFilterModePoint, cudaFilterModeLinear})
        for (auto edge : {cudaAddressModeClamp, cudaAddressModeBorder, cudaAddressModeWrap, cudaAddressModeMirror}) {
            reading.addressMode[0] = reading.addressMode[1] = edge;
            reading.filterMode = filter;
            reading.normalizedCoords = edge == cudaAddressModeWrap || edge == cudaAddressModeMirror;
            cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
            sample<<<1, 128>>>(texture, out, reading.normalizedCoords ? 1.0f / 16 : 1);
            out.show("array");
            cudaDestroyTextureObject(texture);
        }
    cudaFreeArray(array);
}
