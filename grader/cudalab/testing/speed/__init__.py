"""Scores a correct answer's speed against the reference's: measured on a GPU, or else modelled by the emulator."""

from cudalab.testing.speed.judging import Speed
from cudalab.testing.speed.workload import MakeWorkload, Workload

__all__ = ["MakeWorkload", "Speed", "Workload"]
