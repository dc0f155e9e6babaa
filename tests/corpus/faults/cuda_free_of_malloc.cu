#define BUG 1  // bad-free: memory from malloc is given to cudaFree
#include <cstdlib>
int main() {
    void* host = std::malloc(128);
    if (BUG)
        cudaFree(host);  // HERE
    else
        std::free(host);
}
