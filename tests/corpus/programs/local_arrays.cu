// Per-thread arrays, indexed by data: an insertion sort of a window, and a stack that is only partly used.
#include "testbed.cuh"
__global__ void median(const int* in, int* out, int n) {
    int window[9], count = 0, i = globalIndex();
    if (i >= n) return;
    for (int j = max(0, i - 4); j <= min(n - 1, i + 4); ++j) {
        int k = count++;
        for (; k > 0 && window[k - 1] > in[j]; --k) window[k] = window[k - 1];
        window[k] = in[j];
    }
    out[i] = window[count / 2];
}
__global__ void digits(const int* in, int* out) {
    char stack[20];
    int depth = 0, result = 0;
    for (int value = in [threadIdx.x]; value > 0; value /= 3) stack[depth++] = value % 3;
    while (depth > 0) result = result * 4 + stack[--depth];
    out[threadIdx.x] = result;
}
int main() {
    Array<int> in(randomNumbers(300, 5000)), out(300);
    median<<<3, 128>>>(in, out, 300);
    out.show("median");
    digits<<<1, 300>>>(in, out);
    out.show("digits");
}
