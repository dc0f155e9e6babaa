// The math library, to four digits, and a softmax. Large angles take the slow path, through a table and local memory.
#include "testbed.cuh"
template <class T>
__global__ void evaluate(T x, T* out) {
    T values[] = {exp(x),         log(x),
                  sin(x),         cos(x),
                  tan(x),         pow(x, T(2.5)),
                  sqrt(x),        rsqrt(x),
                  tanh(x),        erf(x),
                  atan2(x, T(2)), cbrt(x),
                  fmod(T(10), x), sin(x * T(1 << 30)),
                  lgamma(x),      copysign(round(x), T(-1))};
    for (int i = 0; i < 16; ++i) out[i] = values[i];
}
__global__ void fast(float x, float* out) {
    float values[] = {__expf(x), __logf(x), __sinf(x), __cosf(x), __powf(x, 3), __fdividef(1, x), __saturatef(x)};
    for (int i = 0; i < 7; ++i) out[i] = values[i];
}
__global__ void softmax(float* row) {
    float value = threadIdx.x * 0.25f, top = value;
    for (int k = 16; k > 0; k /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, k));
    float weight = expf(value - top), total = weight;
    for (int k = 16; k > 0; k /= 2) total += __shfl_xor_sync(~0u, total, k);
    if (threadIdx.x >= 16) row[threadIdx.x - 16] = weight / total;
}
template <class T>
void print(const Array<T>& values) {
    for (T value : values.read()) std::printf("%.4g ", value);
    std::printf("|\n");
}
int main() {
    Array<float> singles(16), few(7);
    Array<double> doubles(16);
    evaluate<<<1, 1>>>(1.375f, singles.data), print(singles);
    evaluate<<<1, 1>>>(1.375, doubles.data), print(doubles);
    fast<<<1, 1>>>(0.625f, few), print(few);
    softmax<<<1, 32>>>(singles), print(singles);
}
