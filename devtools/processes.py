"""Child processes that terminate when their parent does."""

import ctypes
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from devtools import HOST

T = TypeVar("T")
Command = Sequence[str | Path]

PR_SET_PDEATHSIG = 1
#: Seconds between the stop signal and SIGKILL.
STOP_TIMEOUT = 20
POLL_INTERVAL = 0.1

_prctl = ctypes.CDLL(None).prctl


class Process:
    """A background command that writes to a log file. Options go to `subprocess.Popen`."""

    def __init__(
        self, command: Command, log: Path, stop_signal: int = signal.SIGTERM, **options: Any
    ) -> None:
        self.log = log
        self._stop_signal = stop_signal
        # Linux sends this signal when the starting thread ends, even by SIGKILL.
        if threading.current_thread() is threading.main_thread():
            options["preexec_fn"] = lambda: _prctl(PR_SET_PDEATHSIG, int(stop_signal))
        with log.open("ab") as output:
            self._popen = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # Ctrl-C reaches only the parent, which then stops its processes in order.
                start_new_session=True,
                **options,
            )
        self.pid = self._popen.pid

    @property
    def is_running(self) -> bool:
        return self._popen.poll() is None

    def get_process_tree(self) -> list[psutil.Process]:
        """Return this process and all its descendants."""
        if not self.is_running:
            return []
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]

    def wait_until(self, condition: Callable[[], T | None], timeout: float = 120) -> T:
        """Poll as `wait_for` does, but raise with the tail of the log if the process exits."""

        def check_while_running() -> T | None:
            if not self.is_running:
                tail = self.log.read_text("utf-8", "replace")[-4000:]
                raise RuntimeError(f"{self.log.stem} exited unexpectedly:\n{tail}")
            return condition()

        return wait_for(check_while_running, timeout)

    def stop(self) -> None:
        """Send the stop signal, then SIGKILL after `STOP_TIMEOUT` seconds."""
        self._popen.send_signal(self._stop_signal)
        try:
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(STOP_TIMEOUT)
        finally:
            self.kill()

    def kill(self) -> None:
        """Send SIGKILL to the process and its descendants."""
        self._signal_process_tree(signal.SIGKILL)
        self._popen.wait()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Suspend the process and its descendants with SIGSTOP, within a `with` block."""
        self._signal_process_tree(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal_process_tree(signal.SIGCONT)

    def _signal_process_tree(self, signal_number: int) -> None:
        for process in self.get_process_tree():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal_number)


def run_process(command: Command, **options: Any) -> str:
    """Run `command` and return its standard output. Raise `CommandError` if it fails."""
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if result.returncode:
        raise CommandError(result.returncode, command, result.stdout, result.stderr)
    return result.stdout


class CommandError(subprocess.CalledProcessError):
    """A non-zero exit status. The message includes the output of the command."""

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.stdout}{self.stderr}"


def wait_for(condition: Callable[[], T | None], timeout: float = 120) -> T:
    """Poll `condition` for at most `timeout` seconds, and return its first truthy result."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still false after {timeout} seconds")
        time.sleep(POLL_INTERVAL)
    return result


def find_free_port(port: int = 0) -> int:
    """Return `port`, or any free loopback port for 0. Raise `OSError` if `port` is in use."""
    with socket.create_server((HOST, port)) as listener:
        return listener.getsockname()[1]


def get_isolated_environment() -> dict[str, str]:
    """Return `os.environ` without the variables that override a site's config or import path."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("CKAN_", "PYTHONPATH"))}


def install_termination_handlers() -> None:
    """Raise `KeyboardInterrupt` on SIGTERM and SIGHUP, so that `with` blocks clean up."""
    if threading.current_thread() is threading.main_thread():
        for signal_number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signal_number) is signal.SIG_DFL:
                signal.signal(signal_number, signal.default_int_handler)
