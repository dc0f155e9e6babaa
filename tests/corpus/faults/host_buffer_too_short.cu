#define BUG 1  // bad-copy: the host's buffer was sized for floats, and the copy for doubles
// says: covers 800 bytes of its source, which is a host buffer of 400 bytes
#include <cstdlib>
int main() {
    double* device;
    cudaMalloc(&device, 100 * sizeof(double));
    auto* host = static_cast<double*>(calloc(100, BUG ? sizeof(float) : sizeof(double)));
    cudaMemcpy(device, host, 100 * sizeof(double), cudaMemcpyHostToDevice);  // HERE
    // A block that has grown, and a copy that ends with it, are fine.
    host = static_cast<double*>(realloc(host, 150 * sizeof(double)));
    cudaMemcpy(host + 50, device, 100 * sizeof(double), cudaMemcpyDeviceToHost);
    free(host);
    cudaFree(device);
}
