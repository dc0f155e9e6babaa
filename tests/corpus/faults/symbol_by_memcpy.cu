#define BUG 1  // bad-copy: a __constant__ array is filled with cudaMemcpy
__constant__ float mask[9];
int main() {
    float host[9] = {};
    if (BUG)
        cudaMemcpy(mask, host, sizeof host, cudaMemcpyHostToDevice);  // HERE
    else
        cudaMemcpyToSymbol(mask, host, sizeof host);
}
