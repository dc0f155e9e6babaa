import numpy as np

from cudalab.testing import In, Out, Workload
from cudalab.testing.counted import counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model

WIDTH = 64
BLOCK = 128


def totals_arguments(scores):
    keys, queries = scores.shape
    outputs = {"largest": Out(queries, np.float32), "total": Out(queries, np.float32)}
    return {"scores": In(scores), **outputs, "queries": queries, "keys": keys}


def test_softmax(student, rng):
    student = student.using(building_blocks=True)
    for turn, (queries, keys) in enumerate([(1, 1), (3, 2), (33, 70), (130, 9), (9, 301)]):
        # By query: plain scores, ones whose exponentials would overflow or vanish, ones far apart, and rising ones.
        scores = rng.normal(0, np.resize([3, 3, 3, 3, 60], queries), (keys, queries)) + np.resize(
            [0, 500, -500], queries
        )
        scores[:, 1::2].sort(axis=0)
        scores = scores.astype(np.float32)
        block = [128, 50][turn % 2]
        call = student.launch("softmaxTotals", queries // block + 1, block, **totals_arguments(scores))
        call.expect("largest", scores.max(axis=0))
        total = np.exp(scores.astype(np.float64) - scores.max(axis=0)).sum(axis=0)
        call.expect("total", total, rtol=(keys + 8) * 2.0**-21)  # each key may bring a fast exponential and a rescaling


def test_online(emulated, steps, rng):
    scores = rng.standard_normal((256, 64), np.float32)
    call = emulated.using(building_blocks=True).tolerant.launch("softmaxTotals", 1, 64, **totals_arguments(scores))
    sectors, least = call.counter("global_load_sectors"), scores.nbytes / 32
    with counted(call, "softmax", passed=steps.passed("softmax"), attempted=sectors >= least):
        expect_at_most(call, sectors, 1.25 * least, "sectors loaded", "two-passes")


def attention(q, k, v):
    """The result, and how far from it the roundings that the README allows can lead."""
    q, k, v = (array.astype(np.float64) for array in (q, k, v))
    scores = q @ k.swapaxes(1, 2) / 8
    weights = np.exp(scores - scores.max(axis=2, keepdims=True))
    weights /= weights.sum(axis=2, keepdims=True)
    keys = k.shape[1]
    score_error = WIDTH * 2.0**-24 * (np.abs(q) @ np.abs(k).swapaxes(1, 2)).max(axis=2, keepdims=True) / 8
    relative = 3 * 2.0**-11 + 2 * score_error + keys * 2.0**-23  # halves: a weight, its share of the total, and out
    return weights @ v, relative * (weights @ np.abs(v)) + 2.0**-25 * (1 + np.abs(v).sum(axis=1, keepdims=True))


def arguments_of(q, k, v):
    arrays = {"q": In(q), "k": In(k), "v": In(v), "out": Out(q.shape, np.float16)}
    return arrays | {"heads": q.shape[0], "queries": q.shape[1], "keys": k.shape[1]}


def draw(rng, heads, queries, keys, *, extreme=False):
    q, k, v = (rng.standard_normal((heads, rows, WIDTH), np.float32) for rows in (queries, keys, keys))
    v[..., ::2] += 3  # these do not average out, so a wrong total or a sum kept in a half shows
    if extreme:  # scores near 128 and -128, which rise or fall from key to key
        q[..., 0] = np.resize([32, -32, 0], queries)
        q[:, -2:, 0] = 200, -200  # and near 800 and -800, beyond a running largest that starts at a mere -500
        k[..., 0] = 32 + np.linspace(0, 2, keys)
        # One key stands 128 above or below the others, so only the largest score so far keeps the weights finite.
        q[..., 1] = np.resize([0, 0, 0, 32, -32], queries)
        k[..., 1] = 32 * (np.arange(keys) == keys // 3)
    return [array.astype(np.float16) for array in (q, k, v)]


def problems(rng):
    plain = [(1, 1, 1), (1, 2, 3), (2, 128, 64), (3, 5, 33), (2, 131, 70), (1, 3, int(rng.integers(520, 570)) | 1)]
    for shape in *plain, (1, 40, 150):
        arrays = draw(rng, *shape, extreme=shape not in plain)
        want, tolerance = attention(*arrays)
        yield arguments_of(*arrays), lambda call, want=want, atol=tolerance: call.expect("out", want, atol=atol)


def launch_attend(student, arguments):
    grid = (-(-arguments["queries"] // BLOCK), arguments["heads"])
    own = {name: arguments[name] for name in arguments if name != "heads"}
    return student.using(building_blocks=True).launch("attend", grid, BLOCK, **own)


def test_attend(student, rng):
    for arguments, check in problems(rng):
        check(launch_attend(student, arguments))


def test_fused(emulated, steps, rng):
    """At worst, each element of q and of out takes a sector. With few queries, that room hides no second pass."""
    keys = 1024
    for queries in BLOCK, 16:
        call = launch_attend(emulated.tolerant, arguments_of(*draw(rng, 1, queries, keys)))
        loaded, least = call.counter("global_load_sectors"), 2 * keys * WIDTH / 16
        with counted(call, "attend", passed=steps.passed("attend"), attempted=loaded >= least):
            expect_at_most(call, call.counter("global_store_sectors"), BLOCK * WIDTH, "sectors stored", "scores-stored")
            expect_at_most(call, loaded, 1.25 * least + queries * WIDTH, "sectors loaded", "reloaded")


def launcher(student, steps, heads):
    """The model sees only the grid's x, so it is told how many heads the launch covers."""

    def run(blocks, threads, q, k, v, out, queries, keys):
        if threads != BLOCK:
            raise ValueError("not the block that attend is promised")
        done = slice(blocks * BLOCK)
        out[:heads, :queries][:, done] = attention(q[:heads, :queries], k[:heads, :keys], v[:heads, :keys])[0][:, done]

    def unfused(*_):
        raise ValueError("the scores are in the student's own memory, which no model reaches")

    models = {"attend": Model("attend", run), "softmaxTotals": Model("softmax", unfused)}
    return Launcher(student.using(building_blocks=True), "launchAttention", models, steps.passed)


def test_launch(student, emulated, steps, rng):
    for arguments, check in problems(rng):
        heads = arguments["heads"]
        if not steps.passed("attend"):
            rehearsal = emulated.using(dry_seconds=1e-3, building_blocks=True).tolerant.call(
                "launchAttention", **arguments
            )
            heads = min((launch.grid[1] for launch in rehearsal.launches), default=0)
        launcher(student, steps, heads).expect(arguments, check)


def workload(rng, length):
    """The host works out a sample of the queries. The others must at least be averages of v."""
    heads = 16 if length > 256 else 4
    q, k, v = draw(rng, heads, length, length)
    q /= 2  # mild scores, as after training
    sample = np.arange(0, length, 32) + rng.integers(0, 32, length // 32)

    def check(call):
        if call.failure:
            raise call.failure
        low, high = v.min(axis=1, keepdims=True), v.max(axis=1, keepdims=True)
        want = np.clip(np.nan_to_num(call["out"].astype(np.float32)), low, high)
        tolerance = np.zeros_like(want)
        want[:, sample], tolerance[:, sample] = attention(q[:, sample], k, v)
        call.expect("out", want, atol=tolerance)

    def on_cpu():
        out = np.empty_like(q)
        for head, (queries, keys, values) in enumerate(np.float32([q, k, v]).swapaxes(0, 1)):
            weights = queries @ keys.T / 8
            weights = np.exp(weights - weights.max(axis=1, keepdims=True))
            out[head] = weights @ values / weights.sum(axis=1, keepdims=True)
        return {"out": out}

    flops = 4 * heads * length * length * WIDTH
    return Workload("launchAttention", arguments_of(q, k, v), check, flops=flops, on_cpu=on_cpu, tolerance=2**-8)


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps, 0).wait_for_kernels(workload(rng, 128).arguments)
    size = speed.size(emulator=256, gpu=4096, bytes_each=16 * 8 * WIDTH)
    full_size = {"heads": 16, "queries": 4096, "keys": 4096}
    speed.judge(workload, size, no_marks_ratio=5, full_size=full_size, building_blocks=True)
