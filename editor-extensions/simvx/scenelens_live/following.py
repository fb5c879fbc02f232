"""Keeps links up to date from the engine's frame loop."""

import atexit
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from simvx.core import Node, SceneTree
from simvx.core.scene_io.loader import load_scene

from .blueprint import trial
from .link import Link
from .storage import source_of

if TYPE_CHECKING:
    from simvx.editor.state import State
    from simvx.editor.workspace_tabs import SceneTabState

log = logging.getLogger(__name__)


class _Follower:
    """Links whichever root a tree has. A fault ends that link, keeps its snapshot, and never reaches the frame loop."""

    def __init__(self, *, may_build: bool = False) -> None:
        self._may_build = may_build
        self.target: tuple[Node | None, Path | None] = (None, None)
        self.link: Link | None = None
        self._tab: SceneTabState | None = None
        self._save_mark: object = None

    def step(
        self,
        root: Node | None,
        path: Path | None,
        selection: list[Node],
        *,
        is_copy: bool = False,
        tab: SceneTabState | None = None,
    ) -> None:
        self._tab = tab
        is_saved = self._take_save()
        try:
            if (root, path) != self.target:
                is_same_file, self.target = path == self.target[1], (root, path)
                if not (is_copy and is_same_file and self.link and root is not None and self.link.rebind(root)):
                    self.close(keep=is_same_file and (is_copy or self._loses_edits(root)))
                    if root is not None and path:
                        self.link = Link(root, path, may_build=self._may_build, is_copy=is_copy)
                    is_saved = False
            if self.link and path and is_saved:
                _note_save(self.link, path)
            if self.link:
                self.link.step(selection)
        except Exception:
            log.exception("the live link to %s has stopped", path)
            self.link = None

    def close(self, *, keep: bool = False) -> None:
        link, self.link = self.link, None
        if link:
            link.close(keep=keep)

    def end(self) -> None:
        """The editor may save a scene and close it within one frame."""
        link, path = self.link, self.target[1]
        is_saved = self._take_save() and self._tab is not None and self._tab.scene_path == path
        self.close(keep=is_saved and link is not None and path is not None and not _has_all(link, path))

    def _take_save(self) -> bool:
        """The editor has no signal for a save, but renews the tab's record of its file."""
        before, self._save_mark = self._save_mark, self._tab.file_baseline if self._tab else None
        return self._save_mark is not before

    def _loses_edits(self, reloaded: Node | None) -> bool:
        """A reload that someone else's write to the file caused must not cost the edits made here."""
        link = self.link
        return link is not None and link.is_outdated and (reloaded is None or not link.is_all_in(reloaded))


def _note_save(link: Link, path: Path) -> None:
    """The editor's save drops some changes without a word, so only opening the file shows what it wrote."""
    try:
        with trial(lambda: load_scene(path)) as root:
            link.note_save(root)
    except Exception:
        log.exception("the live link could not check the save of %s", path)
        link.is_owed = True


def _has_all(link: Link, path: Path) -> bool:
    try:
        with trial(lambda: load_scene(path)) as root:
            return link.is_all_in(root)
    except Exception:
        log.exception("the live link could not check the save of %s", path)
        return False


class EditorLink:
    """Follows the scenes that are open in the visual editor."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._followers: dict[Path, _Follower] = {}
        self._has_played = False

    def step(self) -> None:
        """Call it on every frame."""
        state = self.state
        # What a game does to itself in play mode is no edit.
        if state.is_playing:
            self._has_played = True
            return
        path = state.current_scene_path
        for closed in [it for it in self._followers if it != path and state.workspace.find_scene_tab(it) is None]:
            self._followers.pop(closed).end()
        if path:
            follower = self._followers.setdefault(path, _Follower(may_build=True))
            root, tab = state.edited_scene.root, state._active_or_last_scene()
            follower.step(root, path, _likely_changed(state), is_copy=self._has_played, tab=tab)
        self._has_played = False

    def close(self) -> None:
        while self._followers:
            self._followers.popitem()[1].end()


def _likely_changed(state: State) -> list[Node]:
    """The nodes of the last command that was done or undone, and the selected ones."""
    commands = (*state.undo_stack._undo[-1:], *state.undo_stack._redo[-1:])
    targets = (getattr(command, "_obj", None) for command in commands)
    return [*(target for target in targets if isinstance(target, Node)), *state.selection.items]


def follow_editor() -> None:
    """Link the scenes of any visual editor that this process starts."""
    from simvx.editor.root import Root

    editors: dict[Node, EditorLink] = {}

    def step(tree: SceneTree) -> None:
        if isinstance(root := tree.root, Root):
            if root not in editors:
                editors[root] = EditorLink(root.state)
                _on_clean_exit(editors[root].close)
            editors[root].step()

    _after_each_tick(step)


def follow_game() -> None:
    """Link the scene that this process runs, and each one that it changes to."""
    followers: WeakKeyDictionary[SceneTree, _Follower] = WeakKeyDictionary()

    def step(tree: SceneTree) -> None:
        if tree not in followers:
            followers[tree] = _Follower()
            _on_clean_exit(followers[tree].close)
        follower, root = followers[tree], tree.root
        path = follower.target[1] if root is follower.target[0] else None if root is None else source_of(type(root))
        follower.step(root, path, [])

    _after_each_tick(step)


def _after_each_tick(step: Callable[[SceneTree], None]) -> None:
    """The engine has no signal for a frame, and a node of ours would show in the scene."""
    tick = SceneTree.tick
    if hasattr(tick, "is_followed"):
        return

    def followed(tree: SceneTree, *arguments: Any, **keywords: Any) -> Any:
        root = tree.root
        result = tick(tree, *arguments, **keywords)
        # A root is not fully built until a tick has run the calls and deletions that its `on_ready` deferred.
        if tree.root is root:
            step(tree)
        return result

    vars(followed)["is_followed"] = True
    SceneTree.tick = followed  # type: ignore[method-assign,assignment]


def _on_clean_exit(close: Callable[[], None]) -> None:
    atexit.register(lambda: None if hasattr(sys, "last_exc") else close())
