"""Limits on work, progress, and Ctrl-C for compiled code.

Work is counted in steps of about a nanosecond and never timed, so that what a run covers does not
depend on how busy the machine is.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numba import types

from bouton.analytics.compiled import instruction, step
from bouton.memory import memory_budget

T = TypeVar("T")

UNLIMITED = 2**62
LEFT, STOP, DONE, TOTAL = range(4)


class OutOfEffortError(Exception):
    """The steps allowed are spent."""


class OutOfSpaceError(Exception):
    """The work would not fit in memory, or within another `limit` that is put in words.

    It would up to the order `fits`, if that is known.
    """

    def __init__(self, reason: str, fits: int | None = None, limit: str = "") -> None:
        super().__init__(reason)
        self.fits, self.limit = (
            fits,
            limit or f"{memory_budget() / 1e9:,.1f} GB, half of the memory",
        )


class Effort:
    """The steps that are left, in a `meter` that kernels share with the thread that waits."""

    def __init__(self, steps: int = UNLIMITED) -> None:
        self.meter = np.array([steps, 0, 0, 0], np.int64)
        self.stage = ""

    def allow(self, steps: int) -> None:
        self.meter[LEFT] = steps

    @property
    def is_spent(self) -> bool:
        return bool(self.meter[LEFT] < 0)

    def call(self, stage: str, function: Callable[..., T], *arguments: Any) -> T:
        """Call a kernel whose last parameter is the meter, and raise if it was cut short."""
        self.stage, self.meter[DONE] = stage, 0
        result = self.run(function, *arguments)
        if self.is_spent:
            raise OutOfEffortError
        return result

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call such a kernel within the present stage, and raise only on Ctrl-C."""
        result = function(*arguments, self.meter)
        if self.meter[STOP]:
            raise KeyboardInterrupt
        return result

    def show(self, stage: str, done: int = 0, total: int = 1) -> None:
        """Name the stage on the progress bar, and say how far it has got."""
        self.stage, self.meter[DONE], self.meter[TOTAL] = stage, done, total


class _NotQuickError(Exception):
    pass


class _Trial(Effort):
    """A few milliseconds' worth of steps, whatever the work allows itself."""

    def allow(self, steps: int) -> None:
        pass

    def call(self, stage: str, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return super().call(stage, function, *arguments)
        except OutOfEffortError:
            raise _NotQuickError from None


def interruptibly_if_slow(work: Callable[[Effort], T], edges: int) -> T:
    """As `interruptibly`, but try a small graph here first: it may end before a thread starts."""
    if edges < 30_000:
        with suppress(_NotQuickError):
            return work(_Trial(4_000_000))
    return interruptibly(work)


def interruptibly(work: Callable[[Effort], T]) -> T:
    """Do `work` in a thread, since Python cannot see Ctrl-C from inside a kernel."""
    effort, outcome = Effort(), Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work(effort))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run, daemon=True)
    try:
        worker.start()
        worker.join(1)
        if worker.is_alive():
            _show_progress(worker, effort)
    finally:
        effort.meter[STOP] = 1
    return outcome.result()


def _show_progress(worker: threading.Thread, effort: Effort) -> None:
    from tqdm import tqdm

    with tqdm(leave=False, disable=None, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        while worker.is_alive():
            bar.total = max(int(effort.meter[TOTAL]), 1)
            bar.n = min(int(effort.meter[DONE]), bar.total)
            bar.set_description(effort.stage)
            worker.join(0.2)


def doubled(array: np.ndarray) -> np.ndarray:
    """A copy with as many rows again, for work whose size shows only as it is done."""
    if 4 * array.nbytes > memory_budget():
        raise OutOfSpaceError(f"The reduction has grown past {array.nbytes / 1e9:,.1f} GB")
    larger = np.empty((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@instruction
def _stopped(_: Any, meter: Any) -> Any:
    """Read the stop flag anew each time, since another thread sets it."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(meter)(context, builder, arguments[0]).data
        flag = builder.gep(data, [context.get_constant(types.intp, STOP)])
        return builder.load_atomic(flag, "monotonic", 8)

    return types.int64(meter), emit


@step
def spend(meter: np.ndarray, steps: int) -> bool:
    """Count work done, and say whether the kernel must return now."""
    meter[LEFT] -= steps
    return meter[LEFT] < 0 or _stopped(meter) != 0
