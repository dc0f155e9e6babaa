// Patch on the reference: two threads can both find a neighbour unreached.
// fails: push (global-race)
// passes: pull, search, work

// replace: atomicCAS(&distance[neighbour], unreached, level + 1) == unreached) {
// with: distance[neighbour] == unreached) { distance[neighbour] = level + 1;
