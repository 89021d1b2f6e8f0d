"""Drives headless Chromium through the W3C WebDriver protocol, with real clicks and keys."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1500,950"]
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))
BACKSPACE, TAB, CONTROL = "\ue003", "\ue004", "\ue009"
ESCAPE, END, DOWN = "\ue00c", "\ue010", "\ue015"


def wait_until(condition: Callable[[], Any], description: str) -> Any:
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never true: {description}"
        time.sleep(0.05)
    return value


class Browser:
    def __init__(self, folder: Path) -> None:
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                                       text=True)
        ports = (re.search(r"successfully on port (\d+)", line)
                 for line in self.driver.stdout or [])
        self.base = f"http://127.0.0.1:{next(filter(None, ports))[1]}/session"
        flags = [*FLAGS, f"--user-data-dir={folder}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        options = {"binary": shutil.which("chromium"), "args": flags,
                   "prefs": {"download.default_directory": str(folder / "downloads")}}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self.base += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with LOCAL.open(urllib.request.Request(self.base + path, data, method=method)) as reply:
            return json.load(reply)["value"]

    def close(self) -> None:
        self.call("", method="DELETE")
        self.driver.terminate()
        self.driver.wait()

    def open(self, address: str) -> None:
        self.call("/url", {"url": address})

    def reload(self) -> None:
        self.call("/refresh", {})

    @contextmanager
    def another_tab(self) -> Iterator[None]:
        first = self.call("/window")
        self.call("/window", {"handle": self.call("/window/new", {"type": "tab"})["handle"]})
        yield
        self.call("/window", method="DELETE")
        self.call("/window", {"handle": first})

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("/goog/cdp/execute",
                  {"cmd": "Emulation.setDeviceMetricsOverride", "params": size})

    def script_errors(self) -> list[str]:
        entries = self.call("/se/log", {"type": "browser"})
        return [entry["message"] for entry in entries if entry["source"] != "network"]

    def evaluate(self, expression: str, *arguments: object) -> Any:
        return self.call("/execute/sync", {"script": "return " + expression, "args": arguments})

    def wait_for(self, expression: str) -> Any:
        return wait_until(lambda: self.evaluate(expression), expression)

    def element(self, selector: str) -> str:
        found = self.call("/element", {"using": "css selector", "value": selector})
        return "/element/" + str(next(iter(found.values())))

    def text(self, selector: str) -> str:
        """Returns only what is visible."""
        return str(self.call(self.element(selector) + "/text"))

    def value(self, selector: str) -> str:
        return str(self.call(self.element(selector) + "/property/value"))

    def click(self, selector: str) -> None:
        self.call(self.element(selector) + "/click", {})

    def fill(self, selector: str, text: str) -> None:
        """Selects all in a field, and types over it."""
        self.call(self.element(selector) + "/value",
                  {"text": f"{CONTROL}a{CONTROL}{text or BACKSPACE}"})

    def click_at(self, x: float, y: float) -> None:
        actions = [{"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0},
                   {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})

    def press(self, keys: str, held: str = "") -> None:
        """Types into whatever has the focus."""
        events = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        events = [("keyDown", held), *events, ("keyUp", held)] if held else events
        actions = [{"type": kind, "value": key} for kind, key in events]
        self.call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": actions}]})
