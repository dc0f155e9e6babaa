// A global's destructor frees its buffer after main, and a cudaFree is what waits for the last launch.
#include "testbed.cuh"
__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x; }
Array<int>& scratch() {
    static Array<int> array(32);
    return array;
}
int main() {
    count<<<1, 32>>>(scratch());
    scratch().show("scratch");
    Array<int> last(32);
    count<<<1, 32>>>(last);
}
