"""Publishes the state of a running SimVX scene as a snapshot file, for scenelens to compare with the scene's source."""

from .following import EditorLink, follow_editor, follow_game
from .link import Link, attach

__all__ = ["EditorLink", "Link", "attach", "follow_editor", "follow_game"]
