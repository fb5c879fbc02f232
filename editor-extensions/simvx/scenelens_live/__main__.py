"""`python -m scenelens_live editor [PATH]`"""

import argparse

from .following import follow_editor


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m scenelens_live")
    editor = parser.add_subparsers(required=True).add_parser("editor", help="start the visual editor with a live link")
    try:
        from simvx.editor import cli
    except ImportError as error:
        parser.error(f"the engine's visual editor is not installed: {error}")
    cli.add_arguments(editor)
    arguments = parser.parse_args()
    follow_editor()
    return cli.run(arguments)


raise SystemExit(main())
