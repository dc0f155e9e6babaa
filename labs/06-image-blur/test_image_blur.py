import numpy as np

from cudalab.testing import Failure, In, Out
from cudalab.testing.grids import Kernel, SingleLaunch

GREYSCALE = Kernel("greyscale", "greyscale")
BLUR = Kernel("blur", "blur")
LAUNCH_GREYSCALE = SingleLaunch("launchGreyscale", [GREYSCALE])
LAUNCH_BLUR = SingleLaunch("launchBlur", [BLUR])
BLOCKS = [(16, 16), (5, 3), (32, 8)]
LONG_SHAPES = [(16384, 2), (2, 16384)]


def shapes(rng):
    """Each is a width and a height."""
    drawn = tuple(int(side) | 1 for side in rng.integers([130, 70], [200, 100]))
    return [(1, 1), (4, 3), (32, 16), (33, 17), (7, 70), (70, 7), (1, 40), (40, 1), (45, 37), drawn]


def greyscale_problem(rng, width, height):
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    rgb[1::5, 1::3] = 255
    want = rgb @ np.array([77, 150, 29]) // 256
    arguments = {"rgb": In(rgb), "grey": Out(want.shape, np.uint8), "width": width, "height": height}
    return arguments, lambda call: call.expect("grey", want.astype(np.uint8))


def window_sums(values, radius):
    for _ in "yx":
        running = np.cumsum(np.pad(values, [(radius + 1, radius), (0, 0)]), axis=0, dtype=np.int64)
        values = (running[2 * radius + 1 :] - running[: -2 * radius - 1]).T
    return values


def blur_problem(rng, width, height, radius):
    darkest = 240 if radius > 8 else 0  # a large, bright window overflows 16 bits
    picture = rng.integers(darkest, 256, (height, width), np.uint8)
    want = (window_sums(picture, radius) // window_sums(np.ones_like(picture), radius)).astype(np.uint8)

    def check(call):
        try:
            call.expect("out", want)
        except Failure as failure:
            inside = np.s_[radius : height - radius, radius : width - radius]
            if failure.cause == "wrong-result" and want[inside].size and (call["out"] == want)[inside].all():
                failure.cause = "wrong-edges"
            raise

    arguments = {"in": In(picture), "out": Out(want.shape, np.uint8), "width": width, "height": height}
    return arguments | {"radius": radius}, check


def blur_cases(rng):
    return zip(shapes(rng), [0, 1, 1, 2, 3, 0, 2, 100, 10, 4], strict=True)


def test_greyscale(student, rng):
    for turn, extent in enumerate(shapes(rng)):
        arguments, check = greyscale_problem(rng, *extent)
        check(GREYSCALE.launch(student, extent, arguments, block=BLOCKS[turn % 3]))


def test_launch_greyscale(student, steps, rng):
    for extent in shapes(rng) + LONG_SHAPES:
        LAUNCH_GREYSCALE.judge(student, steps, extent, *greyscale_problem(rng, *extent))


def test_launch_greyscale_of_the_largest(emulated, rng):
    LAUNCH_GREYSCALE.expect_start(emulated, greyscale_problem(rng, 2, 2)[0], width=16384, height=16384)


def test_blur(student, rng):
    for turn, (extent, radius) in enumerate(blur_cases(rng)):
        arguments, check = blur_problem(rng, *extent, radius)
        check(BLUR.launch(student, extent, arguments, block=BLOCKS[turn % 3]))


def test_launch_blur(student, steps, rng):
    for extent, radius in [*blur_cases(rng), *((extent, 1) for extent in LONG_SHAPES)]:
        LAUNCH_BLUR.judge(student, steps, extent, *blur_problem(rng, *extent, radius))


def test_launch_blur_of_the_largest(emulated, rng):
    LAUNCH_BLUR.expect_start(emulated, blur_problem(rng, 2, 2, 1)[0], width=16384, height=16384)
