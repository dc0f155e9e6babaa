#define BUG 1  // bad-copy: more is copied to a __constant__ array than it holds
__constant__ float mask[9];
int main() {
    float host[25] = {};
    cudaMemcpyToSymbol(mask, host, BUG ? sizeof host : sizeof mask);  // HERE
}
