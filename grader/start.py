"""What ./cudalab runs. As a script it puts this folder on Python's path, and leaves the caller's off it."""

import sys

if __name__ == "__main__":
    # Many containers turn this off, trusting pip to have compiled everything. Nothing has compiled a checkout.
    sys.dont_write_bytecode = False
    from cudalab.__main__ import main

    main()
