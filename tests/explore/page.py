"""Starts `ferry explore`, and does on its page what a person would."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from browser import Browser, wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SOURCE = "source.editor"


def pane(index: int) -> str:
    return f"visiblePanes()[{index}].editor"


@contextmanager
def serving(folder: Path, *words: str | Path) -> Iterator[str]:
    """Yields the address. Afterwards the server must end well, and leave nothing but edits."""
    (folder / "tmp").mkdir(exist_ok=True)
    with subprocess.Popen(["ferry", "explore", "--no-browser", *words], stdout=subprocess.PIPE,
                          text=True, cwd=folder,
                          env=os.environ | {"TMPDIR": str(folder / "tmp")}) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
            farewell = server.stdout.read()
    assert server.returncode == 0
    for left in (folder / "tmp").iterdir():
        assert "-edits-" in left.name, left
    assert all(Path(path).exists() for path in re.findall("edits are in (.*)", farewell))


class Page(Browser):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder

    def settle(self, status: str = "Compiled") -> None:
        self.wait_for("!['', 'Compiling'].includes(element('#status').textContent)")
        assert self.text("#status") == status, self.text("body")

    def visit(self, address: str, status: str = "Compiled") -> None:
        self.open(address)
        self.settle(status)

    def contents(self, editor: str) -> str:
        return str(self.evaluate(f"{editor}.getValue()"))

    def click_line(self, editor: str, text: str) -> None:
        """Scrolls to the last line with this text, and clicks on it."""
        rows = self.contents(editor).split("\n")
        row = max(index for index, line in enumerate(rows) if text in line)
        self.evaluate(f"({editor}.scrollIntoView({{line: {row}, ch: 0}}, 40), {editor}.refresh())")
        place = self.evaluate(f"{editor}.charCoords({{line: {row}, ch: 0}}, 'window')")
        self.click_at(place["left"] + 20, place["top"] + 6)

    def marked(self, editor: str, name: str = "linked") -> str:
        """Returns the lines that have a mark and are drawn."""
        return str(self.evaluate(
            f"[...{editor}.getWrapperElement().querySelectorAll('.{name}')]"
            ".map(mark => mark.parentElement.querySelector('pre').textContent).join('\\n')"))

    def facts(self, index: int) -> dict[str, str]:
        return dict(self.evaluate(
            f"[...visiblePanes()[{index}].root.querySelectorAll('dt')]"
            ".map(label => [label.textContent, label.nextSibling.firstChild.textContent])"))

    def known_names(self) -> list[str]:
        return self.text("#known").split()

    def choose_kernel(self, text: str) -> None:
        value = self.evaluate("[...element('#kernel').options]"
                              ".find(option => option.text.includes(arguments[0])).value", text)
        self.click(f"#kernel option[value='{value}']")

    def fetch_download(self, name: str) -> Path:
        path = self.folder / "downloads" / name
        wait_until(lambda: path.exists() and path.stat().st_size, f"{name} is downloaded")
        return path.rename(self.folder / f"downloaded {name}")
