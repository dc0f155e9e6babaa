"""Confines the processes that work on a student's code."""

from cudalab.sandbox.modes import describe, require

__all__ = ["describe", "require"]
