// Without fused multiplies, float and double results are the GPU's to the last bit.
// nvcc: -fmad=false
#include "testbed.cuh"
template <class T>
__global__ void orbit(const T* start, T* out) {
    T x = start[threadIdx.x] / 1001 + T(0.1), v = T(0.3);
    for (int step = 0; step < 50; ++step) {
        v = v * T(0.99) - x / sqrt(x * x + T(0.01)) * T(0.07);
        x += v * T(0.07);
    }
    out[threadIdx.x] = x;
}
int main() {
    Array<float> singles(randomNumbers(64, 1000));
    Array<double> doubles(randomNumbers(64, 1000));
    orbit<<<1, 64>>>(singles.data, singles.data);
    orbit<<<1, 64>>>(doubles.data, doubles.data);
    singles.show("float");
    doubles.show("double");
}
