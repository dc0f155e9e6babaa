// Patch on the reference: every level looks at every vertex.
// fails: work (sweeps)
// passes: pull, push, search
__global__ void noteLevel(const int* distance, int vertices, int level, int* found) {
    const int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < vertices && distance[v] == level) *found = 1;
}

// BEGIN search
cudalab::DeviceBuffer<int> after(vertices), found(1);
CUDA_CHECK(cudaMemset(distance, 0xFF, after.bytes()));
CUDA_CHECK(cudaMemset(distance + source, 0, sizeof(int)));
for (int level = 0, more = 1; more; ++level) {
    CUDA_CHECK(cudaMemset(found.data(), 0, sizeof(int)));
    pullLevel<<<vertices / 128 + 1, 128>>>(edgeStart, neighbours, distance, after.data(), vertices, level);
    noteLevel<<<vertices / 128 + 1, 128>>>(after.data(), vertices, level + 1, found.data());
    after.copyTo(distance, vertices);
    found.copyTo(&more, 1);
}
// END search
