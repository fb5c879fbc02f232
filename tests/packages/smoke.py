"""`smoke.py PROGRAM`: an installed scenelens checks and serves the demo, far from the checkout and its variables.

It uses the standard library alone, and runs on each system that a release is built for.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

DEMO = Path(__file__).resolve().parents[2] / "fixtures" / "demo"
PATIENCE_SECONDS = 120
# Windows starts no program without this one.
VARIABLES = {name: value for name, value in os.environ.items() if name == "SYSTEMROOT"}


def checked(program, game):
    command = [program, "check", "--output-format", "json"]
    result = subprocess.run(command, cwd=game, env=VARIABLES, stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS)
    assert result.returncode == 1, f"check ended with {result.returncode}"
    return {found["code"] for found in json.loads(result.stdout) if Path(found["filename"]).name == "main.py"}


def served(program, game):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, "server"], cwd=game, env=VARIABLES, **pipes) as server:
        watchdog = threading.Timer(PATIENCE_SECONDS, server.kill)
        watchdog.daemon = True
        watchdog.start()

        def send(method, **fields):
            body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def ask(method, **fields):
            send(method, id=method, **fields)
            while header := server.stdout.readline():
                server.stdout.readline()
                message = json.loads(server.stdout.read(int(header.removeprefix(b"Content-Length:"))))
                if message.get("id") == method:
                    return message["result"]
            raise AssertionError(f"the server ended before it answered {method}")

        ask("initialize", params={"rootUri": game.as_uri(), "capabilities": {"textDocument": {"diagnostic": {}}}})
        send("initialized", params={})
        main = game / "main.py"
        opened = {"uri": main.as_uri(), "languageId": "python", "version": 1, "text": main.read_text("utf-8")}
        send("textDocument/didOpen", params={"textDocument": opened})
        report = ask("textDocument/diagnostic", params={"textDocument": {"uri": main.as_uri()}})
        ask("shutdown")
        send("exit")
    assert server.returncode == 0, f"the server ended with {server.returncode}"
    return {found["code"] for found in report["items"]}


def main():
    program = shutil.which(sys.argv[1])
    assert program, f"{sys.argv[1]} is no program"
    program = Path(program).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        game = shutil.copytree(DEMO, Path(scratch).resolve() / "my game")
        codes = checked(program, game)
        assert "unknown-kwarg" in codes, codes
        assert served(program, game) == codes
    print(f"ok: {program} runs check and server")


if __name__ == "__main__":
    main()
