"""Runs many checks at once, each in a process of its own.

The processes are forks of one that has already loaded pytest and NumPy. So a check starts at once, sees nothing that
an earlier one left in memory, and takes no other with it if it dies.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import SECONDS_TO_TIDY_UP, STOP_SIGNALS, stop_signals_blocked, unwinding_on_stop_signals
from cudalab.checking.check import load_tests_runner
from cudalab.toolchain import Gpu

Job = TypeVar("Job")
Result = TypeVar("Result")

_BYTES_OF_A_CHECK = 1 << 30
_BYTES_OF_A_GPU_CHECK = 6 << 30  # the largest speed step's arrays, with the reference's


@dataclass(frozen=True)
class Crash:
    """Stands for the result of a job whose process died or raised."""

    reason: str


def worker_count(gpu: Gpu | None, cores: int | None = None) -> int:
    """One more than the cores, since a check waits at times. Fewer if memory is short."""
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 2
    fitting = min(gpu.memory_bytes, memory_bytes) // _BYTES_OF_A_GPU_CHECK if gpu else memory_bytes // _BYTES_OF_A_CHECK
    return max(1, min((cores or len(os.sched_getaffinity(0))) + 1, fitting))


def run_all(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Generator[tuple[Job, Result | Crash], None, None]:
    """Each job with its result, as they end. A job is drawn only when there is room for it."""
    waiting = iter(jobs)
    running: dict[Connection, tuple[Job, BaseProcess]] = {}
    try:
        while True:
            for job in islice(waiting, workers - len(running)):
                paths.native()
                load_tests_runner()
                with stop_signals_blocked():  # until the process is one that we would stop
                    pipe, process = _start(work, job)
                    running[pipe] = job, process
            if not running:
                return
            for ready in wait(list(running)):
                assert isinstance(ready, Connection)
                result: Result | Crash = _result(ready, running[ready][1])
                yield running.pop(ready)[0], result
    finally:
        _stop([process for _, process in running.values()])


def _start(work: Callable[[Job], Result], job: Job) -> tuple[Connection, BaseProcess]:
    gc.freeze()  # or each fork's collector would copy every page that it inherits
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with sender:
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(work, job, sender))
        process.start()
    gc.unfreeze()
    return receiver, process


def _result(pipe: Connection, process: BaseProcess) -> Result | Crash:
    with pipe, suppress(EOFError, OSError):
        result: Result | Crash = pipe.recv()
        process.join()
        return result
    process.join()
    return Crash(f"the grader's process was ended from outside, with status {process.exitcode}")


def _stop(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(SECONDS_TO_TIDY_UP)
        process.kill()
        process.join()


def _serve(work: Callable[[Job], Result], job: Job, sender: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError), unwinding_on_stop_signals():
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        try:
            result: Result | Crash = work(job)
        except (CudalabError, OSError) as error:
            result = Crash(str(error))
        except Exception as error:
            result = Crash(f"the grader failed: {type(error).__name__}: {error}")
        sender.send(result)
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
