"""The fixture through which tests call a student's functions and kernels, and run their program."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudalab.base.errors import CudalabError
from cudalab.emulator import Buffer, DeviceError
from cudalab.execution.session import Refused, Session
from cudalab.execution.submission import Submission
from cudalab.execution.supervisor import Allowance, Ended
from cudalab.results.failure import Failure
from cudalab.testing.arguments import Array, In, Staged, decode, describe
from cudalab.testing.compare import first_change
from cudalab.testing.outcome import Call, Run
from cudalab.testing.program import Running
from cudalab.testing.rules import Rules, host_work, late_work, library_use
from cudalab.testing.turns import turn_on_the_card

Extent = int | Sequence[int]

# Why the harness may refuse on a GPU through the machine's fault.
_CARD_TROUBLE = re.compile(
    r"cudaError(MemoryAllocation|NoDevice|DevicesUnavailable|Initialization|\w*Driver|System|ECC)"
)


@dataclass
class _Current:
    """Calls share a process until one goes wrong, so that no fault reaches another call."""

    session: Session | None = None
    started_with: object = None  # the rules that cannot change in a running process


class Student:
    """A function's arguments are keywords, in the order of its parameters. Messages use their names."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._current = _Current()
        self._rules = Rules()
        self._case: str | None = None
        self._raises = True

    @property
    def on_gpu(self) -> bool:
        return self._submission.gpu is not None

    @property
    def reaches(self) -> Mapping[str, float]:
        return self._submission.build.reaches

    def using(self, *, case: str | None = None, **changes: Any) -> "Student":
        """The same student under other Rules or another Allowance. `case` replaces the scalars in messages."""
        limits = {limit.name: changes.pop(limit.name) for limit in fields(Allowance) if limit.name in changes}
        other = copy.copy(self)
        other._rules = replace(self._rules, allowance=replace(self._rules.allowance, **limits), **changes)
        other._case = self._case if case is None else case
        return other

    @property
    def tolerant(self) -> "Student":
        """The same student, but a failure is left in the result's `failure`, and not raised."""
        other = copy.copy(self)
        other._raises = False
        return other

    def call(self, function: str, /, **arguments: Any) -> Call:
        return self._call(function, arguments, {}, describe(arguments))

    def calls(self, function: str, *argument_sets: Mapping[str, Any]) -> Iterator[Call]:
        """One call for each set, with its arrays at the same addresses, so that a remembered result shows."""
        staged = None
        for arguments in argument_sets:
            call = Call(self._case or describe(arguments), function=function, arguments=arguments)
            with self.attending(call) as session:
                if staged:
                    staged.load(arguments)
                staged = staged or Staged(session, arguments)
                self.invoke(call, staged)
                self.collect(call, staged)
            yield call
            if call.failure or call.gave_up:
                return
            if self._current.session is not session:
                staged = None

    def launch(self, kernel: str, grid: Extent, block: Extent, shared_bytes: int = 0, /, **arguments: Any) -> Call:
        shape = {"grid": _dim3(grid), "block": _dim3(block), "shared_bytes": shared_bytes}
        chevrons = (
            ", ".join(str(np.asarray(extent).tolist()) for extent in (grid, block)).replace("[", "{").replace("]", "}")
        )
        return self._call(
            kernel, arguments, shape, " and ".join(filter(None, [describe(arguments), f"<<<{chevrons}>>>"]))
        )

    def read(self, address: int, shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
        """Device memory that the student allocated in an earlier call."""
        buffer = Buffer("", int(address), int(np.prod(shape)) * np.dtype(dtype).itemsize)
        try:
            return self.session().memory("device").read(buffer).view(dtype).reshape(shape)
        except (DeviceError, Refused, Ended):
            raise Failure("bad pointer", f"It does not point to {buffer.size} bytes of device memory.") from None

    def run(self, *arguments: object, files: Mapping[str, str | bytes] | None = None, stdin: bytes = b"") -> Run:
        """Runs the whole program in a new folder that holds `files`."""
        with self.start(*arguments, files=files, stdin=stdin) as running:
            return running.finish()

    @contextmanager
    def start(
        self, *arguments: object, files: Mapping[str, str | bytes] | None = None, stdin: bytes = b""
    ) -> Iterator[Running]:
        """As `run`, for a test that deals with the program while it runs."""
        words = list(map(str, arguments))
        with self._turn():
            running = Running(self._submission, self._rules, words, files or {}, stdin, self._case, self._raises)
            try:
                yield running
            finally:
                running.close()

    def session(self) -> Session:
        setting = self._rules.devices, self._rules.stand_ins
        if self._current.started_with != setting:
            self.restart()
        if self._current.session is None:
            self._current.session = Session(self._submission, *setting)
            self._current.started_with = setting
        return self._current.session

    def restart(self) -> None:
        """The next call gets a new process."""
        if self._current.session:
            self._current.session.close()
        self._current.session = None

    def _turn(self) -> AbstractContextManager[None]:
        return turn_on_the_card(alone=False) if self.on_gpu else nullcontext()

    def _call(self, function: str, arguments: Mapping[str, Any], shape: Mapping[str, Any], case: str) -> Call:
        call = Call(case if self._case is None else self._case, function=function, arguments=arguments)
        with self.attending(call) as session:
            staged = Staged(session, arguments)
            self.invoke(call, staged, **shape)
            self.collect(call, staged)
            if shape.get("shared_bytes") == 0:
                _explain_empty_shared_array(call)
            if not call.failure and not call.gave_up:
                staged.free()
        return call

    @contextmanager
    def attending(self, call: Call) -> Iterator[Session]:
        """Turns whatever befalls the process into the call's failure."""
        session = self.session()
        try:
            with self._turn():
                session.begin(self._rules.allowance)
                yield session
        except Ended as ended:
            self._after_end(call, session, ended)
        except Refused as refusal:
            if not self._is_to_blame(call, str(refusal)):
                raise CudalabError(f"the harness failed: {refusal}") from None
            headline = f"{call.function} left {'the GPU' if self.on_gpu else 'its process'} unusable"
            call.failure = call.wrong(headline, str(refusal)[:200], cause="cuda-error")
        except BaseException:
            self.restart()
            raise
        if call.failure or call.gave_up or (call.report and call.report.sticky_error):
            self.restart()
        if call.failure and self._raises:
            raise call.failure

    def invoke(self, call: Call, staged: Staged, **request: Any) -> dict[str, Any]:
        """Returns the harness's reply."""
        session = self.session()
        call.addresses = {name: buffer.address for name, buffer in staged.buffers.items()}
        if session.device:
            self._rules.apply(session.device)
        reply = session.ask("call", name=call.function, arguments=staged.encoded(), **request)
        call.value = decode(reply.get("value"))
        call.gave_up = "threw" in reply

        cuda_error = ""
        if session.device:
            self._take_report(call, session)
            if call.launches and not call.failure:  # this prints the kernels' output, and is no part of the call
                session.ask("synchronize")
        else:
            cuda_error = str(session.ask("synchronize").get("cuda_error", ""))[:100]
        call.stdout, call.stderr = session.process.take_output()

        if reply.get("missing"):
            call.failure = self._missing(call)
        elif call.failure:
            pass
        elif call.gave_up:
            call.stderr += str(reply["threw"])
            if not self._rules.may_give_up:
                call.failure = call.wrong(f"{call.function} threw an exception", str(reply["threw"]), cause="exception")
        elif cuda_error:
            call.failure = call.wrong(
                f"{call.function} failed on the GPU", f"CUDA says {cuda_error}.", cause="cuda-error"
            )
        else:
            call.failure = self.borrowed_work(call)
        return reply

    def borrowed_work(self, call: Call) -> Failure | None:
        """What the emulator saw a library or the host do, where the rules do not allow that."""
        if not call.report:
            return None
        return library_use(call.report, self._submission.build, self._rules, call.with_case) or host_work(
            call.report, self._rules, call.with_case, set(call.addresses)
        )

    def collect(self, call: Call, staged: Staged) -> None:
        """Reads the arrays back, and checks those that should not have changed."""
        if self.on_gpu and (call.failure or call.gave_up):
            return
        call.arrays = staged.read()
        # The emulator spares the grader's arrays, and a card does not.
        on_device = any(staged.arguments[name].on != "host" for name in staged.buffers)
        if on_device and not call.gave_up and any(api.name == "cudaDeviceReset" for api in call.api_calls()):
            detail = "That destroys every array on the device, the caller's too."
            call.failure = call.failure or call.wrong(f"{call.function} reset the device", detail, cause="device-reset")
        if (device := self.session().device) and not call.failure and not call.gave_up:
            call.failure = late_work(device.report(), call.function, call.with_case)
        for name in staged.overrun():
            detail = f"It wrote past the end of {name}."
            call.failure = call.failure or call.wrong("out-of-bounds", detail, cause="out-of-bounds")
        for name, argument in staged.arguments.items():
            if (
                not call.failure
                and isinstance(argument, In)
                and (at := first_change(name, argument.values, call[name]))
            ):
                detail = f"{at} is not what it was. {name} is an input, which the caller may still need."
                call.failure = call.wrong(f"{call.function} changed {name}", detail, cause="input-changed")

    def _is_to_blame(self, call: Call, refusal: str) -> bool:
        """The student's code can write a refusal too, so one is believed only where it may be true."""
        if refusal.startswith("exports.cu has no"):
            return (call.function, len(call.arguments)) in self._submission.lab.exported()
        return not (self.on_gpu and _CARD_TROUBLE.match(refusal))

    def _take_report(self, call: Call, session: Session) -> None:
        assert session.device
        leaks = not self._rules.leaks and not call.gave_up
        report = session.device.report(leaks=leaks, gave_up=call.gave_up, demands=self._rules.demands)
        call.take_report(session, report)
        if not call.failure and self._rules.fail is None:
            for launch in report.launches:
                if launch.fault:
                    detail = f"{launch.kernel} ended early: {launch.fault}."
                    call.failure = call.wrong("the kernel failed", detail, cause="kernel-fault")
                    break

    def _after_end(self, call: Call, session: Session, ended: Ended) -> None:
        call.stdout, call.stderr = session.process.take_output()
        call.gave_up = True
        call.exit_status = ended.status
        if session.device:
            if ended.limit:
                session.device.cancel()
            self._take_report(call, session)
        if not call.failure and not (self._rules.may_give_up and ended.is_deliberate):
            call.failure = call.failure_of_end(session, ended, call.function, self._rules.allowance)

    def _missing(self, call: Call) -> Failure:
        signature = f"{call.function}({', '.join(call.arguments)})"
        detail = f"{self._submission.source.name} defines nothing that can be called as {signature}."
        hint = "Keep the name and the parameters that the skeleton gave it."
        return Failure(f"{call.function} is missing", detail, cause="missing-function", hint=hint)


def _explain_empty_shared_array(call: Call) -> None:
    """A step's hints for an overrun are about guards, and here the index is not at fault."""
    if call.failure and call.failure.cause == "out-of-bounds" and "no room for even one" in call.failure.detail:
        call.failure.cause = "no-shared-memory"
        call.failure.hint = (
            "The grader launches this kernel with no dynamic shared memory. Give the array a fixed size."
        )


def _dim3(extent: Extent) -> list[int]:
    return [*map(int, np.atleast_1d(extent)), 1, 1][:3]
