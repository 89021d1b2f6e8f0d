"""Drives headless Chromium through the W3C WebDriver protocol."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1600,900"]
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Browser:
    def __init__(self, folder):
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                                       text=True)
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.base = f"http://127.0.0.1:{next(filter(None, ports))[1]}/session"
        flags = [*FLAGS, f"--user-data-dir={folder}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        options = {"binary": shutil.which("chromium"), "args": flags,
                   "prefs": {"download.default_directory": str(folder)}}
        wanted = {"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}}
        self.base += "/" + self.call("", wanted)["sessionId"]

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        with LOCAL.open(urllib.request.Request(self.base + path, data, method=method)) as reply:
            return json.load(reply)["value"]

    def close(self):
        self.call("", method="DELETE")
        self.driver.terminate()
        self.driver.wait()

    def open(self, address):
        self.call("/url", {"url": address})

    def evaluate(self, expression, *arguments):
        return self.call("/execute/sync", {"script": "return " + expression, "args": arguments})

    def wait_for(self, expression):
        deadline = time.monotonic() + 90
        while not (value := self.evaluate(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.05)
        return value

    def element(self, selector):
        found = self.call("/element", {"using": "css selector", "value": selector})
        return "/element/" + next(iter(found.values()))

    def click(self, selector):
        self.call(self.element(selector) + "/click", {})

    def type(self, selector, text):
        self.call(self.element(selector) + "/value", {"text": text})
