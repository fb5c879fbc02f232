"""Drives `scenelens server` as an editor would, on the files of one folder. Columns count UTF-8 bytes."""

import sys
from pathlib import Path

from product import REPOSITORY, Scenelens

sys.path.append(str(REPOSITORY))

from benchmarks import tools
from benchmarks.client import Client, notification


class Editor:
    def __init__(self, scenelens: Scenelens, folder: Path):
        self.client = Client(tools.scenelens(scenelens.binary), folder)
        self.versions: dict[Path, int] = {}

    def __enter__(self) -> Editor:
        return self

    def __exit__(self, *_) -> None:
        self.client.close()

    def open(self, path: Path) -> None:
        """Open a file, or reload it if it is open."""
        self.versions[path] = self.versions.get(path, 0) + 1
        document = {"uri": path.as_uri(), "languageId": "python", "version": self.versions[path]}
        document["text"] = path.read_bytes().decode()
        self.client.send(notification("textDocument/didOpen", {"textDocument": document}))

    def ask(self, method: str, path: Path, line: int, column: int, **params) -> dict:
        """The whole response to a `textDocument/` request, which has a `result` or an `error`."""
        position = {"line": line, "character": column}
        place = {"position": position, "range": {"start": position, "end": position}}
        params = {"textDocument": {"uri": path.as_uri()}} | place | params
        return self.client.exchange(self.client.request(f"textDocument/{method}", params))

    def resolve(self, action: dict) -> dict:
        return self.client.exchange(self.client.request("codeAction/resolve", action))["result"]

    def apply(self, edit: dict) -> None:
        """Make a workspace edit, and save its files."""
        for uri, edits in edit["changes"].items():
            path = Path.from_uri(uri)
            data = path.read_bytes()
            starts = [0]
            for line in data.splitlines(keepends=True):
                starts.append(starts[-1] + len(line))
            spans = [
                [starts[each["range"][end]["line"]] + each["range"][end]["character"] for end in ("start", "end")]
                for each in edits
            ]
            for (start, end), index in sorted(zip(spans, range(len(edits)), strict=True), reverse=True):
                data = data[:start] + edits[index]["newText"].encode() + data[end:]
            path.write_bytes(data)
            if path in self.versions:
                self.open(path)
        changes = [{"uri": uri, "type": 2} for uri in edit["changes"]]
        self.client.send(notification("workspace/didChangeWatchedFiles", {"changes": changes}))
