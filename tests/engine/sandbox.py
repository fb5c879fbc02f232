"""Runs engine and game code in a process of its own, with a time limit and a scratch home folder.

Some examples download models or start a shell, so Python's sockets and child processes are refused there.
"""

import logging
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

REFUSED_EVENTS = ("socket.", "subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.system")

# Each process is a fork of one that has already imported the engine.
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["simvx.core", "simvx.graphics", "pytest"])


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: str | None = None

    def unwrap(self):
        assert self.error is None, self.error
        return self.value


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:200]


def isolated(function: Callable, *arguments, seconds: int = 180) -> Outcome:
    receiver, sender = CONTEXT.Pipe(duplex=False)
    with receiver, tempfile.TemporaryDirectory() as home:
        process = CONTEXT.Process(target=_run, args=(sender, home, function, arguments))
        process.start()
        sender.close()
        try:
            return receiver.recv() if receiver.poll(seconds) else Outcome(error=f"no answer in {seconds} s")
        except EOFError:
            return Outcome(error="the process died")
        finally:
            process.kill()
            process.join()


def in_parallel(function: Callable, items: Iterable) -> list:
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(function, items))


def _refuse(event: str, _arguments) -> None:
    if event.startswith(REFUSED_EVENTS):
        raise PermissionError(f"{event} is not allowed in the engine suite")


def _run(sender, home: str, function: Callable, arguments: tuple) -> None:
    os.chdir(home)
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        os.environ[name] = home
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    logging.disable()
    sys.argv = sys.argv[:1]
    sys.addaudithook(_refuse)
    try:
        outcome = Outcome(function(*arguments))
    except BaseException as error:
        outcome = Outcome(error=describe(error))
    sender.send(outcome)
