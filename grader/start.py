"""What ./cudalab runs. As a script it puts this folder on Python's path, and leaves the caller's off it."""

from cudalab.cli import main

if __name__ == "__main__":
    main()
