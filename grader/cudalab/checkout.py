"""`python -m cudalab.checkout` builds a checkout's native parts, and the C++ tests."""

import sys

from cudalab.base.building import build_all, build_native
from cudalab.base.errors import CudalabError
from cudalab.base.paths import ROOT
from cudalab.toolchain import find_nvcc


def main() -> None:
    build_native(ROOT)
    print("cudalab: building the tests", file=sys.stderr)
    # One lab shows that CMake can build them. The tests build every lab through the grader.
    labs = ["-DCUDALAB_BUILD_LABS=ON", "-DCUDALAB_LABS=*-vector-add", f"-DCMAKE_CUDA_COMPILER={find_nvcc().path}"]
    build_all(ROOT, ["-DBUILD_TESTING=ON", *labs])


if __name__ == "__main__":
    try:
        main()
    except CudalabError as error:
        sys.exit(f"cudalab: {error}")
