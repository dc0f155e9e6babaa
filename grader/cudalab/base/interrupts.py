"""Makes Ctrl-C, SIGTERM and SIGHUP unwind the main thread, which stops our processes and removes our folders."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_TO_TIDY_UP = 5
_PR_SET_PDEATHSIG = 1

_deaf_until = 0.0
_held: list[int] | None = None


@contextmanager
def unwinding_on_stop_signals() -> Iterator[None]:
    """Each raises KeyboardInterrupt, but for one that we were started to ignore, as by nohup."""
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, _unwind) for number in heeded}
    hook, sys.unraisablehook = sys.unraisablehook, _interrupt_again
    try:
        yield
    finally:
        sys.unraisablehook = hook
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a short piece of work that must not be left half done. A stop takes effect after it."""
    global _held
    if _held is not None or threading.current_thread() is not threading.main_thread():
        yield
        return
    _held = []
    try:
        yield
    finally:
        numbers, _held = _held, None
        if numbers:
            _unwind(numbers[0])


@contextmanager
def stop_signals_blocked() -> Iterator[None]:
    """Around a fork. The child unblocks them once it can unwind."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def ending_with_us(number: int) -> Callable[[], object]:
    """A preexec_fn, by which a child of the main thread gets this signal even if we are killed outright."""
    import ctypes

    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, number)


def _unwind(number: int, _frame: object = None) -> None:
    """A second signal, from an impatient hand or from our parent, must not cut the tidying short."""
    global _deaf_until
    if _held is not None:
        _held.append(number)
    elif time.monotonic() >= _deaf_until:
        _deaf_until = time.monotonic() + SECONDS_TO_TIDY_UP
        raise KeyboardInterrupt


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer."""
    global _deaf_until
    if lost.exc_type is KeyboardInterrupt:
        _deaf_until = 0
        threading.Timer(0.01, signal.pthread_kill, [threading.main_thread().ident, signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(lost)
