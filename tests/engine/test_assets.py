"""Findings on paths, against the engine's own loaders."""

import itertools
import os
import random
import sys
import wave
from pathlib import Path

import simvx.core
from PIL import Image
from simvx.core.audio_backend import NullAudioBackend
from simvx.graphics.materials.texture import TextureManager

import sandbox

CASES = 600
CODES = {"missing-file", "wrong-case", "scene-relative-path", "resource-package"}
HEADER = """\
import os
from pathlib import Path
from simvx.core import AudioClip, AudioPlayer, Material, Mesh, Resource, Sprite2D, Sprite3D, Texture
HERE = Path(__file__).parent
"""
FOLDERS = ["art", "art", "art/deep", "Art", "./art", "art//deep", "art/deep/..", "../art", "gone/../art", "link", "."]
STEMS = ["owl", "owl", "owl", "Owl", "owk", "snow owl", "ёж"]
SPELLINGS = [
    "'{folder}/{name}'",
    "Path('{folder}') / '{name}'",
    "HERE / '{folder}/{name}'",
    "str(HERE.parent / '{folder}' / '{name}')",
    "os.path.join('{folder}', '{name}')",
    "Resource('art', '{name}').path",
    "Resource('art.depe', '{name}').path",
]
USES = {
    "Sprite2D(texture={})": ".png",
    "Sprite3D(texture=Texture({}))": ".png",
    "Material(albedo_map={})": ".png",
    "AudioPlayer(stream={})": ".wav",
    "AudioPlayer(AudioClip({}))": ".wav",
    "Mesh.from_obj({})": ".obj",
}


class Uploader:
    """Stands in for the GPU."""

    def upload_texture_pixels(self, *_pixels, **_settings):
        return 0


def load_textures(node) -> None:
    """What the renderer does with each texture of a tree."""
    TextureManager(Uploader()).resolve(getattr(node, "texture", None))
    for child in node.children:
        load_textures(child)


def write_assets(project: Path) -> None:
    for stem in ["art/owl", "art/snow owl", "art/deep/ёж", "levels/owl"]:
        path = project / stem
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGBA", (1, 1)).save(path.with_suffix(".png"))
        path.with_suffix(".obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        with wave.open(str(path.with_suffix(".wav")), "wb") as sound:
            sound.setparams((1, 2, 44100, 0, "NONE", ""))
            sound.writeframes(bytes(200))
    (project / "link").symlink_to("art/deep")
    (project / "simvx.toml").touch()


def failing_rows(project: Path) -> set[int]:
    os.chdir(project)
    sys.path.insert(0, str(project))
    scene, failed = project / "levels/scene.py", set()
    names = {"__file__": str(scene)}
    for row, line in enumerate(scene.read_text(encoding="utf-8").splitlines(), 1):
        try:
            exec(line, names)
            match names.pop("made", None):
                case simvx.core.Material() as material:
                    TextureManager(Uploader()).resolve(material.albedo_uri)
                case simvx.core.AudioPlayer() as player:
                    tree = simvx.core.SceneTree()
                    tree.install_audio_backend(NullAudioBackend())
                    tree.set_root(player)
                    player.play()
                case simvx.core.Node() as node:
                    load_textures(node)
        except FileNotFoundError, ModuleNotFoundError:
            failed.add(row)
    return failed


def test_a_path_is_reported_exactly_when_the_engine_fails_on_it(scenelens, report, tmp_path):
    chance, project, lines = random.Random(1), tmp_path / "game", []
    write_assets(project)
    for use, extension in chance.choices(list(USES.items()), k=CASES):
        path = chance.choice(SPELLINGS).format(folder=chance.choice(FOLDERS), name=chance.choice(STEMS) + extension)
        lines.append(f"made = {use.format(path)}\n")
    scene, disagreements, broken, mended = project / "levels/scene.py", [], 0, 0
    # Each rule reports at most 100 findings in a file.
    for batch in itertools.batched(lines, 100, strict=True):
        scene.write_text(HEADER + "".join(batch), encoding="utf-8")
        failures = []
        for _ in ("as written", "fixed"):
            failed = sandbox.isolated(failing_rows, project).unwrap()
            reported = {finding.row for finding in scenelens.check(project) if finding.code in CODES}
            rows = scene.read_text(encoding="utf-8").splitlines()
            disagreements += [f"{rows[row - 1]}: engine fails: {row in failed}" for row in sorted(failed ^ reported)]
            failures.append(len(failed))
            scenelens.run("check", "--fix", "--unsafe-fixes", project)
        broken, mended = broken + failures[0], mended + failures[0] - failures[1]
    report.share("assets, paths that the engine fails on", broken, CASES)
    report.share("assets, of those mended by a fix", mended, broken)
    report.require_none("assets", disagreements)
    assert 0 < mended <= broken < CASES
