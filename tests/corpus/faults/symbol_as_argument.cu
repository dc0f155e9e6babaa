#define BUG 1  // wrong-address-space: in host code, a __device__ array's name is not its device address
__device__ int table[32];
__global__ void fill(int* out) {
    out[threadIdx.x] = 1;  // HERE
}
int main() {
    void* address = table;
    if (!BUG) cudaGetSymbolAddress(&address, table);
    fill<<<1, 32>>>(static_cast<int*>(address));  // HERE
    cudaDeviceSynchronize();
}
