import os
import shutil
from pathlib import Path

import pytest

import games
import recorder
from product import OUTPUT, Scenelens

FIGURES = pytest.StashKey[list[str]]()
DISAGREEMENTS_SHOWN = 40


@pytest.fixture(scope="session")
def scenelens() -> Scenelens:
    binary = shutil.which(os.environ.get("SCENELENS", ""))
    if binary is None:
        pytest.fail("set SCENELENS to the path of a scenelens binary", pytrace=False)
    return Scenelens(Path(binary).resolve())


@pytest.fixture(scope="session")
def examples(tmp_path_factory) -> Path:
    """A copy of the engine's examples, outside any environment or ignored folder, as a user's games would be."""
    return games.copy_examples(tmp_path_factory.mktemp("examples"))


@pytest.fixture(scope="session")
def recording() -> recorder.Recording:
    return recorder.load_or_record()


class Report:
    """A test's measured figures, and the disagreements behind them."""

    def __init__(self, figures: list[str]):
        self.figures = figures

    def figure(self, text: str) -> None:
        self.figures.append(text)

    def share(self, label: str, part: int, whole: int) -> float:
        assert whole > 0, f"{label}: nothing was measured"
        self.figure(f"{label}: {part:,} of {whole:,} ({part / whole:.2%})")
        return part / whole

    def listing(self, name: str, lines: list[str]) -> str:
        """Write the whole list to a file, pass or fail, and return its start for a failure message."""
        path = OUTPUT / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return "\n".join([f"{len(lines)} listed in {path}", *lines[:DISAGREEMENTS_SHOWN]])

    def require(self, holds: bool, name: str, disagreements: list[str]) -> None:
        __tracebackhide__ = True
        message = self.listing(name, disagreements)
        if not holds:
            pytest.fail(message, pytrace=False)

    def require_none(self, name: str, disagreements: list[str]) -> None:
        self.require(not disagreements, name, disagreements)


@pytest.fixture
def report(request) -> Report:
    return Report(request.config.stash.setdefault(FIGURES, []))


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("measured")
    for figure in config.stash.get(FIGURES, []):
        terminalreporter.line(figure)
