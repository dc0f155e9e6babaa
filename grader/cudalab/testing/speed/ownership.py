"""Only the emulator sees who does the work, and a GPU's size is too large for it. So it rehearses the timed call."""

from contextlib import suppress

from cudalab.base.errors import CudalabError
from cudalab.emulator import DeviceError
from cudalab.testing.arguments import Staged, describe
from cudalab.testing.outcome import Call
from cudalab.testing.speed.workload import Workload
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu


def expect_own_work(emulated: Student, on_card: Student, card: Gpu, workload: Workload) -> None:
    """Raises Failure if the call turns to a library or the host at this size, or on this card. No kernel runs."""
    major, minor = card.capability
    student = emulated.using(dry_seconds=1e-3, devices=[{"name": card.name, "major": major, "minor": minor}]).tolerant
    call = Call(describe(workload.arguments), function=workload.function, arguments=workload.arguments)
    # Whatever else goes wrong may come of the empty arrays, or of the emulator's limits.
    with suppress(CudalabError, DeviceError), student.attending(call) as session:
        student.invoke(call, Staged(session, workload.arguments, filled=False))
    student.restart()
    # A kernel may call a library only in the code that is built for the card.
    if failure := student.borrowed_work(call) or on_card.borrowed_work(call):
        raise failure
