// Greyscale of a pitched RGB image, with 2-D copies and a 2-D memset.
#include "testbed.cuh"
__global__ void grey(const uchar3* in, size_t inPitch, unsigned char* out, size_t outPitch, int width, int height) {
    int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width - 2 || y >= height) return;
    uchar3 pixel = reinterpret_cast<const uchar3*>(reinterpret_cast<const char*>(in) + y * inPitch)[x];
    out[y * outPitch + x] = (54 * pixel.x + 183 * pixel.y + 19 * pixel.z) >> 8;
}
int main() {
    const int width = 45, height = 23;
    std::vector<unsigned> numbers = randomNumbers(width * height * 3, 256);
    std::vector<unsigned char> rgb(numbers.begin(), numbers.end());
    uchar3* in;
    unsigned char* out;
    size_t inPitch, outPitch;
    cudaMallocPitch(&in, &inPitch, width * 3, height);
    cudaMallocPitch(&out, &outPitch, width, height);
    cudaMemcpy2D(in, inPitch, rgb.data(), width * 3, width * 3, height, cudaMemcpyHostToDevice);
    cudaMemset2D(out, outPitch, 200, width, height);
    grey<<<dim3(3, 2), dim3(16, 16)>>>(in, inPitch, out, outPitch, width, height);
    Array<unsigned char> packed(width * height);
    cudaMemcpy2D(packed, width, out, outPitch, width, height, cudaMemcpyDeviceToDevice);
    packed.show("grey");
    cudaFree(in);
    cudaFree(out);
}
