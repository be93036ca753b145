"""Calls functions in another process.

The ICD loader reads its environment once, so each driver needs a process of its own. That also
confines a crash or a hang to the case that caused it.
"""

import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from harness.drivers import Driver
from harness.opencl import Description, OpenClError, open_device

T = TypeVar("T")

OPENING_SECONDS = 120


class CaseError(Exception):
    """Work failed, for the reason given. The process that did it may be unfit for more."""


class Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        package_folder = str(Path(__file__).resolve().parents[1])
        self.process = subprocess.Popen(
            [sys.executable, "-c", "from harness.worker import serve; serve()"],
            env=environment | {"PYTHONPATH": package_folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def call(self, function: Callable[[], T], timeout: float) -> T:
        """The function and its result travel by pickle."""
        requests, replies = self.process.stdin, self.process.stdout
        assert requests
        assert replies
        try:
            pickle.dump(function, requests)
            requests.flush()
            if not select.select([replies], [], [], timeout)[0]:
                raise CaseError(f"took more than {timeout:g} s")
            reply = pickle.load(replies)
        except (EOFError, BrokenPipeError):
            raise CaseError(f"the process ended with status {self.process.wait()}") from None
        if isinstance(reply, CaseError):
            raise reply
        return cast(T, reply)

    def close(self) -> None:
        """Ends the process, and any that it has started."""
        with suppress(ProcessLookupError, BrokenPipeError), self.process:
            os.killpg(self.process.pid, signal.SIGKILL)


@contextmanager
def worker_for(driver: Driver) -> Iterator[Worker]:
    """A worker that sees only this driver, whose caches are empty."""
    with tempfile.TemporaryDirectory() as cache:
        worker = Worker(driver.environment(Path(cache)))
        try:
            yield worker
        finally:
            worker.close()


@contextmanager
def open_context(driver: Driver) -> Iterator[Description]:
    """Keeps a context of this driver open and idle, in another process."""
    with worker_for(driver) as worker:
        yield worker.call(partial(describe_device, driver.device), OPENING_SECONDS)


def describe(driver: Driver) -> Description:
    with open_context(driver) as description:
        return description


def describe_device(name: str) -> Description:
    return open_device(name).describe()


def serve() -> None:
    """The worker's side. What drivers and applications print goes to standard error."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            function = pickle.load(sys.stdin.buffer)
            try:
                reply = function()
            except (CaseError, OpenClError) as error:
                reply = CaseError(str(error))
            except Exception as error:
                traceback.print_exc()
                reply = CaseError(repr(error))
            pickle.dump(reply, replies)
            replies.flush()
