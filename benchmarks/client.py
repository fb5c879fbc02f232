"""A language client with no threads and no buffering of its own, so that it adds little to what it times."""

import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any

from .tools import BenchmarkError, Tool, variables

type Message = dict[str, Any]

PATIENCE_SECONDS = 60
CANCELLED = (-32800, -32801, -32802)
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8", "utf-16"]},
    "textDocument": {"diagnostic": {}, "codeAction": {"resolveSupport": {"properties": ["edit"]}}},
}


def frame(message: Message) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def notification(method: str, params: Message) -> bytes:
    return frame({"method": method, "params": params})


class Client:
    """Starts a tool's server on a folder, and ends it on `close`."""

    def __init__(self, tool: Tool, folder: Path, capabilities: Message = CAPABILITIES) -> None:
        self.name = tool.name
        self.received = bytearray()
        # When the last message had come whole, before the time that it takes to decode.
        self.received_at = 0.0
        self.last_id = 0
        self.process = subprocess.Popen(
            [tool.program, "server"],
            cwd=folder,
            env=variables(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.process.stdin and self.process.stdout
        self.input = self.process.stdin
        self.output = self.process.stdout.fileno()
        parameters = {
            "processId": os.getpid(),
            "rootUri": folder.as_uri(),
            "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}],
            "capabilities": capabilities,
        }
        self.exchange(self.request("initialize", parameters))
        self.send(notification("initialized", {}))

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def request(self, method: str, params: Message) -> bytes:
        """Encode the next request, which can so be done before the clock starts."""
        self.last_id += 1
        return frame({"id": self.last_id, "method": method, "params": params})

    def exchange(self, frames: bytes) -> Message:
        """Send frames that end with the latest request, and return its response."""
        self.send(frames)
        while True:
            message = self.receive()
            if "method" not in message and message["id"] == self.last_id:
                return message
            if "method" in message and "id" in message:
                self.send(frame({"id": message["id"], "result": None}))

    def time_request(self, method: str, params: Message, edit: bytes = b"") -> tuple[float, Message]:
        """The milliseconds from sending an edit and a request to the response. A cancelled request is made again."""
        frames = edit + self.request(method, params)
        start = time.perf_counter()
        while (response := self.exchange(frames)).get("error", {}).get("code") in CANCELLED:
            if time.perf_counter() - start > PATIENCE_SECONDS:
                break
            frames = self.request(method, params)
        return (self.received_at - start) * 1000, response

    def resident_megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def send(self, frames: bytes) -> None:
        self.input.write(frames)
        self.input.flush()

    def receive(self) -> Message:
        while True:
            if (start := self.received.find(b"\r\n\r\n") + 4) >= 4:
                end = start + int(self.received[:start].partition(b"Content-Length:")[2].split()[0])
                if len(self.received) >= end:
                    self.received_at = time.perf_counter()
                    message: Message = json.loads(self.received[start:end])
                    del self.received[:end]
                    return message
            if not select.select([self.output], [], [], PATIENCE_SECONDS)[0]:
                raise BenchmarkError(f"{self.name} said nothing for {PATIENCE_SECONDS} s")
            if not (chunk := os.read(self.output, 1 << 16)):
                raise BenchmarkError(f"{self.name} closed its output")
            self.received += chunk
