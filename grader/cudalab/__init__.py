"""CUDA teaching labs with an autograder."""

__version__ = "0.2.0"


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext cudalab` calls."""
    from cudalab.notebook import register

    register(shell)
