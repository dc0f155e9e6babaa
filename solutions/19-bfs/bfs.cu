// Finds how many edges lie between one vertex of a graph and every other, by a breadth-first search on the GPU.
//
// usage: bfs [vertices edges]
#include <algorithm>
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <cudalab/timers.cuh>
#include <utility>
#include <vector>

constexpr int unreached = -1;  // the distance of a vertex that no path has led to

// Vertex v's neighbours are neighbours[edgeStart[v]] up to, but not including, neighbours[edgeStart[v + 1]].

// Sets `after` to a copy of `before`, in which each unreached neighbour of a vertex at distance `level` has level + 1.
// It is launched with a thread for each vertex, or more.
__global__ void pullLevel(const int* edgeStart, const int* neighbours, const int* before, int* after, int vertices,
                          int level) {
    // BEGIN pull: if this thread's vertex is unreached, look for a neighbour in the frontier.
    const int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= vertices) return;

    int result = before[v];
    for (int i = edgeStart[v]; result == unreached && i < edgeStart[v + 1]; ++i) {
        if (before[neighbours[i]] == level) result = level + 1;
    }
    after[v] = result;
    // END pull
}

// `frontier` lists the `size` vertices at distance `level`. Gives each of their unreached neighbours the distance
// level + 1, and appends it once to `next`, whose length is *nextSize. It is launched with `size` threads, or more.
__global__ void pushLevel(const int* edgeStart, const int* neighbours, int* distance, const int* frontier, int size,
                          int* next, int* nextSize, int level) {
    // BEGIN push: claim the unreached neighbours of this thread's vertex, and append those that it wins.
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= size) return;

    const int vertex = frontier[place];
    for (int edge = edgeStart[vertex]; edge < edgeStart[vertex + 1]; ++edge) {
        const int neighbour = neighbours[edge];
        // Many threads may try for one neighbour at once. Exactly one of them sees it unreached.
        if (atomicCAS(&distance[neighbour], unreached, level + 1) == unreached) {
            next[atomicAdd(nextSize, 1)] = neighbour;
        }
    }
    // END push
}

// Sets each vertex's distance from `source`, or `unreached`. The arrays are device pointers.
void search(const int* edgeStart, const int* neighbours, int* distance, int vertices, int source) {
    // BEGIN search: start with a frontier of the source alone, and push levels until one is empty.
    cudalab::DeviceBuffer<int> frontier(vertices), next(vertices), nextSize(1);
    CUDA_CHECK(cudaMemset(distance, 0xFF, vertices * sizeof(int)));  // every byte of -1 is 0xFF
    CUDA_CHECK(cudaMemset(distance + source, 0, sizeof(int)));
    frontier.copyFrom(&source, 1);

    constexpr int threads = 128;
    for (int level = 0, size = 1; size > 0; ++level) {
        CUDA_CHECK(cudaMemset(nextSize.data(), 0, sizeof(int)));
        pushLevel<<<(size + threads - 1) / threads, threads>>>(edgeStart, neighbours, distance, frontier.data(), size,
                                                               next.data(), nextSize.data(), level);
        CUDA_CHECK_LAUNCH();
        nextSize.copyTo(&size, 1);  // which waits for the level to end
        std::swap(frontier, next);
    }
    // END search
}

// The rest of the program is given.

std::vector<int> searchOnHost(const std::vector<std::vector<int>>& graph, int source) {
    std::vector<int> distance(graph.size(), unreached), queue{source};
    distance[source] = 0;
    for (size_t head = 0; head < queue.size(); ++head) {
        for (const int other : graph[queue[head]]) {
            if (distance[other] != unreached) continue;
            distance[other] = distance[queue[head]] + 1;
            queue.push_back(other);
        }
    }
    return distance;
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {20000, 60000}, 50000000, "bfs [vertices edges]");
    const int vertices = sizes[0];

    std::vector<std::vector<int>> graph(vertices);
    for (int i = 0; i < sizes[1]; ++i) {
        const int one = i == 0 ? 0 : lrand48() % vertices, other = lrand48() % vertices;
        graph[one].push_back(other);
        graph[other].push_back(one);
    }
    std::vector<int> hostStart{0}, hostNeighbours;
    for (const std::vector<int>& list : graph) {
        hostNeighbours.insert(hostNeighbours.end(), list.begin(), list.end());
        hostStart.push_back(static_cast<int>(hostNeighbours.size()));
    }

    const cudalab::DeviceBuffer<int> edgeStart(hostStart), neighbours(hostNeighbours);
    cudalab::DeviceBuffer<int> distance{std::vector<int>(vertices)};
    cudalab::EventTimer timer;
    timer.start();
    search(edgeStart.data(), neighbours.data(), distance.data(), vertices, 0);
    const float milliseconds = timer.stop();

    const std::vector<int> result = distance.toVector();
    if (result != searchOnHost(graph, 0)) {
        std::printf("Results are INVALID\n");
        return EXIT_FAILURE;
    }
    std::vector<int> counts(*std::max_element(result.begin(), result.end()) + 1);
    for (const int level : result) {
        if (level != unreached) ++counts[level];
    }
    for (size_t level = 0; level < counts.size(); ++level) std::printf("level %3zu %10d\n", level, counts[level]);
    std::printf("Results are VALID, in %.3f ms\n", milliseconds);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
