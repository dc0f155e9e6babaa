"""Confines the processes that work on a student's code. docs/security.md has the design."""

from cudalab.sandbox.scratch import scratch_folder

__all__ = ["scratch_folder"]
