from dataclasses import dataclass

import numpy as np

from cudalab.testing import Failure, In, InOut, Out, WaitsFor, expect_array
from cudalab.testing.counted import counted, expect_at_most

STEPS = {"pullLevel": "pull", "pushLevel": "push"}


@dataclass
class Graph:
    arrays: dict
    source: int
    distance: np.ndarray

    def up_to(self, level):
        return np.where(self.distance <= level, self.distance, np.int32(-1))

    def some_levels(self):
        last = int(self.distance.max())
        return sorted({0, min(2, last), last // 2, last})


def graph(rng, vertices, ones, others):
    """With edges both ways, and the vertices renamed at random. The source is what was vertex 0."""
    names = rng.permutation(vertices).astype(np.int32)
    tails, heads = names[np.append(ones, others)], names[np.append(others, ones)]
    starts = np.append(0, np.cumsum(np.bincount(tails, minlength=vertices))).astype(np.int32)
    distance = np.full(vertices, -1, np.int32)
    reached, level = names[:1], 0
    while reached.size:
        distance[reached] = level
        reached, level = heads[(distance[tails] == level) & (distance[heads] < 0)], level + 1
    arrays = {"edgeStart": In(starts), "neighbours": In(heads[np.argsort(tails, kind="stable")])}
    return Graph(arrays, int(names[0]), distance)


def lattice(rng, width, length):
    cells = np.arange(width * length).reshape(length, width)
    return graph(rng, cells.size, np.append(cells[:-1], cells[:, :-1]), np.append(cells[1:], cells[:, 1:]))


def graphs(rng):
    yield graph(rng, 1, [0], [0])
    yield graph(rng, 3, [1], [2])  # the source stands alone
    yield graph(rng, 6, [0, 0, 1, 2, 2, 3], [1, 2, 3, 3, 3, 4])  # two ways to one vertex, and a double edge
    yield lattice(rng, 7, 9)
    yield lattice(rng, 1, 270)  # more levels than a byte counts
    yield graph(rng, 1501, np.zeros(1500, int), np.arange(1, 1501))  # one level has all the others
    vertices = int(rng.integers(3000, 4000)) | 1
    yield graph(rng, vertices, (vertices * rng.random(5000) ** 3).astype(int), rng.integers(0, vertices, 5000))  # hubs


def test_pull(student, rng):
    student = student.using(building_blocks=True)
    for turn, case in enumerate(graphs(rng)):
        vertices, block = len(case.distance), [128, 50][turn % 2]
        for level in case.some_levels():
            arrays = case.arrays | {"before": In(case.up_to(level)), "after": Out(vertices, np.int32)}
            call = student.launch("pullLevel", vertices // block + 1, block, **arrays, vertices=vertices, level=level)
            call.expect("after", case.up_to(level + 1))


def test_push(student, rng):
    student = student.using(building_blocks=True)
    for turn, case in enumerate(graphs(rng)):
        block = [128, 32, 256][turn % 3]
        for level in case.some_levels():
            frontier = rng.permutation(np.flatnonzero(case.distance == level)).astype(np.int32)
            arguments = case.arrays | {"distance": InOut(case.up_to(level)), "frontier": In(frontier)}
            arguments |= {"size": len(frontier), "next": Out(len(case.distance), np.int32)}
            arguments |= {"nextSize": InOut(np.zeros(1, np.int32)), "level": level}
            call = student.launch("pushLevel", len(frontier) // block + 1, block, **arguments)
            want = np.flatnonzero(case.distance == level + 1)
            call.expect("distance", case.up_to(level + 1))
            call.expect("nextSize", [len(want)])
            expect_array("sorted next", np.sort(call["next"][: len(want)]), want, case=call.case)


def faulty_kernels(call, steps):
    return {launch.kernel for launch in call.launches} & {name for name in STEPS if not steps.passed(STEPS[name])}


def search(student, steps, case):
    """A faulty kernel that it launches is not blamed twice, and its races need not spoil the result."""
    vertices = len(case.distance)
    arguments = case.arrays | {"distance": Out(vertices, np.int32), "vertices": vertices, "source": case.source}
    call = student.using(transfers=True, building_blocks=True).tolerant.call("search", **arguments)
    faulty = faulty_kernels(call, steps)
    findings = call.report.findings if call.report else []
    if findings and all(found.kind == "global-race" and found.details.get("kernel") in faulty for found in findings):
        call.failure = None
    try:
        call.expect("distance", case.distance)
    except Failure:
        if faulty:
            raise WaitsFor(*sorted(STEPS[name] for name in faulty)) from None
        raise

    copies = [copy.details for copy in call.api_calls("copy") if not copy.error]
    moved = sum(copy["bytes"] for copy in copies if copy["direction"] in ("HtoD", "DtoH") or copy.get("host_visible"))
    moved += sum(launch.host_visible_bytes for launch in call.launches)
    allowed = 256 + 64 * int(case.distance.max() + 1)
    expect_at_most(call, moved, allowed, "bytes between the host and the device", "host-work")
    return call


def test_search(student, steps, rng):
    for case in graphs(rng):
        search(student, steps, case)


def test_work(emulated, steps, rng):
    case = lattice(rng, 40, 200)
    call = search(emulated, steps, case)
    size = len(case.distance) + len(case.arrays["neighbours"].values)
    touched = call.counter("global_load_sectors") + call.counter("global_atomics")
    with counted(call, "push", passed="pushLevel" not in faulty_kernels(call, steps), attempted=True):
        expect_at_most(call, touched, 5 * size, "sectors loaded and atomics", "sweeps")
        if (busy := call.counter("active_lanes") / max(call.counter("instructions"), 1)) < 2:
            detail = f"An instruction ran in {busy:.1f} lanes on average, and the least is 2."
            raise call.wrong("the search is not parallel", detail, cause="serial")
