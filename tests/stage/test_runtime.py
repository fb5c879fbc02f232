"""Findings against `an` itself: its compiler, and its runtime in Chromium. `scripts/test-stage` runs this."""

import json
import os
import queue
import random
import shutil
import subprocess
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import an.stage
import pytest
from an.stage.preview import _stage_preview
from an.stage.tree import walk_document

HERE = Path(__file__).resolve().parent
PROJECTS = HERE.parents[1] / "fixtures/stage/projects"
RUNTIME = Path(an.stage.__file__).parent / "runtime"
PREVIEW = ".an/preview/runtime"
PATIENCE_SECONDS = 300
PROPERTIES = ["alpha", "tint", "tint_r", "opacity", "trim_end", "dash_offset", "rotation_rad", "skew_x", "light"]


def findings(folder):
    command = [os.environ["SCENELENS"], "check", "--output-format", "json", folder]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)
    assert result.returncode in (0, 1) and not result.stderr, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", sorted(assets.parent.name for assets in PROJECTS.glob("*/assets")))
def test_a_fresh_compilation_is_the_recorded_one_and_gets_no_finding(name, tmp_path):
    project = shutil.copytree(PROJECTS / name, tmp_path / name, ignore=shutil.ignore_patterns(".an"))
    compiled = _stage_preview(project).scene_json_path
    assert json.loads(compiled.read_bytes()) == json.loads((PROJECTS / name / PREVIEW / "scene.json").read_bytes())
    assert findings(project) == []


def changes(document):
    """For each kind of change, the ways to make it: an object, its key, and the values to choose from."""
    nodes = dict(walk_document(document))
    paths = [*nodes, "root", "overlay", "ghost"]
    channels = [channel for animation in document["animations"].values() for channel in animation["channels"]]
    swaps = [channel for channel in channels if isinstance(channel["keyframes"][0]["value"], str)]
    clips = [clip for track in document["timeline"]["tracks"] for clip in track["clips"]]
    visuals = [node["visual"] for node in nodes.values() if node["visual"]]
    sets = [keys for visual in visuals for keys in (visual.get("asset_sets") or {}).values()]
    layers = [document[layer] for layer in ("scene", "overlay") if document.get(layer)]
    tops = ["root", "spare", *(node["name"] for node in document["scene"]["children"])]
    numeric = [channel for channel in channels if channel not in swaps]
    return {
        "target": [(it, "target", [path, "ghost"]) for it in numeric for path in paths],
        "property": [(it, "property", PROPERTIES) for it in numeric],
        "key": [(it["keyframes"][-1], "value", ["ghost", "on", "1"]) for it in swaps],
        "clip": [(it, "animation_id", ["ghost"]) for it in clips],
        "sprite": [(it, "asset_id", ["ghost"]) for it in visuals if it["kind"] == "svg_sprite"],
        "swap": [(keys, key, ["ghost"]) for keys in sets for key in keys],
        "source": [
            (it, "src", ["props/ghost.svg", "props/ghost.png"]) for it in document["assets"]["textures"].values()
        ],
        "entity": [(it, "children", [[*it["children"], {"name": name}] for name in tops]) for it in layers],
        "shape": [(it, "children", [7]) for it in layers],
    }


def cases():
    """Each recorded document as it is, then with one change."""
    chance = random.Random(1)
    # Only a plug-in can play `fallback`, whose stand-in has a mouth of its own kind.
    for project in sorted(set(PROJECTS.iterdir()) - {PROJECTS / "fallback"}):
        text = (project / PREVIEW / "scene.json").read_bytes()
        yield project, "nothing", json.loads(text)
        for kind in [*changes(json.loads(text)), "target", "property", "key", "source", "entity"] * 2:
            document = json.loads(text)
            if ways := changes(document)[kind]:
                owner, key, values = chance.choice(ways)
                owner[key] = chance.choice(values)
                yield project, f"{kind}: {owner[key]!s:.60}", document


def played(folder, count):
    """What the runtime throws, or None, as it loads and plays each numbered document in a folder."""
    answers = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    shutil.copy(HERE / "play.html", folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = ["chromium", "--headless", "--no-sandbox", "--enable-unsafe-swiftshader", "--no-proxy-server"]
        command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        command += [f"--user-data-dir={folder / '.browser'}"]
        command += [f"http://127.0.0.1:{server.server_port}/play.html?{count}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                return [answers.get(timeout=PATIENCE_SECONDS) for _ in range(count)]
            finally:
                browser.terminate()
                server.shutdown()


def test_we_report_an_error_exactly_where_the_runtime_throws(tmp_path):
    titles = []
    for number, (project, change, document) in enumerate(cases()):
        runtime = shutil.copytree(project / PREVIEW, tmp_path / str(number) / "runtime")
        for entry in RUNTIME.iterdir():
            (runtime / entry.name).symlink_to(entry)
        # Drawing is done in software.
        document["meta"] |= {"width": 16, "height": 16}
        (runtime / "scene.json").write_text(json.dumps(document), encoding="utf-8")
        titles.append(f"{number}, {project.name} with {change}")

    found = [[] for _ in titles]
    for finding in findings(tmp_path):
        found[int(Path(finding["filename"]).parents[1].name)].append(finding)
    thrown = played(tmp_path, len(titles))
    wrong = [
        f"{title}: the runtime gave {error!s:.200}, and we {[it['message'] for it in ours]}"
        for title, ours, error in zip(titles, found, thrown, strict=True)
        if any(it["severity"] == "error" for it in ours) != (error is not None)
    ]
    codes = Counter(it["code"] for ours in found for it in ours)
    print(f"\n{len(titles)} documents, {len(titles) - thrown.count(None)} that throw; findings: {dict(codes)}")
    assert not wrong, "\n".join(wrong)
    assert set(codes) == {page.stem for page in (HERE.parents[1] / "docs/rules").glob("stage-*.md")}
