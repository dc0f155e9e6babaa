// Dynamic programming by anti-diagonals in a 2-D shared table, and Floyd-Warshall, whose pivot row stays as it is.
#include "testbed.cuh"
__global__ void editDistance(const char* a, const char* b, int* out) {
    __shared__ short table[41][41];
    int y = threadIdx.x;
    table[y][0] = table[0][y] = y;
    for (int diagonal = 2; diagonal <= 80; ++diagonal) {
        __syncthreads();
        if (int x = diagonal - y; y >= 1 && x >= 1 && x <= 40)
            table[y][x] = min(min(table[y - 1][x], table[y][x - 1]) + 1, table[y - 1][x - 1] + (a[y - 1] != b[x - 1]));
    }
    out[y] = table[y][40];
}
__global__ void shorten(int* distances, int via) {
    int from = blockIdx.x, to = threadIdx.x, detour = distances[from * 40 + via] + distances[via * 40 + to];
    if (detour < distances[from * 40 + to]) distances[from * 40 + to] = detour;
}
int main() {
    Array<char> a(randomNumbers(40, 4)), b(randomNumbers(40, 4, 2));
    Array<int> out(41), distances(randomNumbers(40 * 40, 500));
    editDistance<<<1, 41>>>(a, b, out);
    for (int via = 0; via < 40; ++via) shorten<<<40, 40>>>(distances, via);
    out.show("edits"), distances.show("paths");
}
