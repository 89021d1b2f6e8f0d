#!/usr/bin/env python3
"""Uses `ferry explore` as a person would, and checks whom its server refuses.

Usage: explorer.py [SCREENSHOT]
"""

import base64
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from browser import Browser

HOSTILE = "</script><img src=x onerror=window.broken=1>"
SOURCE = f"""#include "weight.h"
#include <ferry.h>
#include <stdio.h>

FERRY_KERNEL void blur(int radius, const float *in, float *out) {{
    size_t i = ferry_global_id(0);
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += in[i + k];
    out[i] = WEIGHT * sum;
}}

int main(int argc, char **argv) {{
    ferry_queue *q = ferry_queue_open(NULL);
    float *all = ferry_alloc_pinned(q, 4 * sizeof *all);
    all[0] = all[1] = all[2] = 7;
    ferry_launch(q, ferry_range(1), blur, 1, all + 1, all + 3);
    ferry_wait(q);
    printf("%g on %s %s {HOSTILE}\\n", all[3], ferry_queue_device(q)->id, argv[argc - 1]);
}}
"""
STORE_LINE = 10


def compiled(page, status="Compiled"):
    page.wait_for(f"byId('status').textContent === '{status}'")


def pane_text(page, index):
    return page.evaluate(f"panes[{index}].editor.getValue()")


def check_links(page):
    for index, store in enumerate(["st.global", "global_store", "mov"]):
        page.evaluate(f"(source.setCursor(0, 0), source.setCursor({STORE_LINE - 1}, 0))")
        marked = page.evaluate(
            f"panes[{index}].lines.map((_, row) => panes[{index}].editor.lineInfo(row))"
            ".filter(row => /linked/.test(row.bgClass)).map(row => row.text).join()")
        assert store in marked, marked
    page.evaluate("(panes[0].editor.focus(), panes[0].editor.setCursor(panes[0].editor.getValue()"
                  ".split('\\n').findIndex(text => text.includes('ld.global')), 0))")
    assert "linked" in page.evaluate("source.lineInfo(8).bgClass")
    assert "linked" not in page.evaluate(f"source.lineInfo({STORE_LINE - 1}).bgClass")


def check_editing(page):
    assert "bra" in pane_text(page, 0).partition("ld.global")[2]
    page.type("#known input[name=radius]", "2")
    compiled(page)
    assert pane_text(page, 0).count("ld.global") == 5
    page.type("#group", "8,4")
    page.click(".pane:nth-child(2) option[value='after simplify']")
    compiled(page)
    assert "groups of 8 x 4 x 1" in pane_text(page, 0) and "define " in pane_text(page, 1)
    assert STORE_LINE in page.evaluate("panes[1].lines")

    page.evaluate("source.replaceRange(arguments[0], {line: 6, ch: 0})", f"#error {HOSTILE}\n")
    compiled(page, "Failed")
    assert page.evaluate("source.lineInfo(6).widgets[0].node.textContent") == HOSTILE
    page.evaluate("source.undo()")
    page.type("#flags", " -Dferry_global_id(d)=(size_t)stdin")
    compiled(page, "Failed")
    page.evaluate("(byId('flags').value = '-DFACTOR=2', compileSoon())")
    compiled(page)
    assert not page.evaluate("document.querySelector('.diagnostic')")


def check_page(page, address, folder):
    page.open(address)
    compiled(page)
    check_links(page)
    check_editing(page)
    page.click("#device option:last-child")
    page.type("#arguments", "'$(a b)'")
    page.click("#run")
    page.wait_for("!byId('run').disabled")
    assert page.evaluate("byId('messages').textContent") == f"42 on check:0 $(a b) {HOSTILE}\n"
    assert not page.evaluate("window.broken")
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_bytes(base64.b64decode(page.call("/screenshot")))

    live, saved = pane_text(page, 0), folder / "flou é.c.html"
    page.click("#save")
    deadline = time.monotonic() + 60
    while not saved.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert urlsplit(address).query.partition("=")[2] not in saved.read_text()
    page.open(saved.as_uri())
    assert pane_text(page, 0) == live and not page.evaluate("window.broken")
    page.open((folder / "direct.html").as_uri())
    check_links(page)


def check_server(address):
    parts = urlsplit(address)
    token = {"X-Ferry-Token": parts.query.partition("=")[2]}

    def send(method, path, headers, body=None):
        link = http.client.HTTPConnection(parts.netloc)
        link.request(method, path, body, headers)
        reply = link.getresponse()
        return reply.status, reply.read().decode()

    def run(body):
        source = f"#include <stdio.h>\nint main(void) {{ {body} }}"
        return json.loads(send("POST", "/run", token, json.dumps({"source": source}))[1])

    assert send("GET", "/?" + parts.query, {"Host": "localhost:1"})[0] == 200
    assert send("GET", "/", {})[0] == send("GET", "/?token=" + 32 * "0", {})[0] == 403
    assert send("GET", "/?" + parts.query, {"Host": "localhost.invalid"})[0] == 403
    assert send("POST", "/run?" + parts.query, {}, "{}")[0] == 403
    assert send("POST", "/run", token | {"Origin": "http://127.0.0.1:1"}, "{}")[0] == 403
    assert send("POST", "/run", token | {"Content-Length": str(3 << 20)})[0] == 413
    assert send("POST", "/compile", token, "[")[0] == 400
    assert "more than 8 MiB" in run('for (;;) puts("more");')["errors"]
    endless = run('puts("so far"); for (;;);')
    assert "time limit" in endless["errors"] and endless["output"] == "so far\n"
    assert "status 3" in run('perror("cause"); return 3;')["errors"]
    assert run('fputs("\\xff\\xc3\\xa9", stdout);')["output"] == "?é"
    assert f"0100007F:{parts.port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


def explore(folder, *words):
    return subprocess.Popen(["ferry", "explore", "--no-browser", *words, folder / "flou é.c"],
                            stdout=subprocess.PIPE, text=True,
                            env=os.environ | {"TMPDIR": str(folder / "tmp")})


def main():
    if not shutil.which("chromedriver") or not shutil.which("chromium"):
        print("skipped, for want of chromium and chromedriver")
        sys.exit(77)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        (folder / "weight.h").write_text("#define WEIGHT FACTOR\n")
        (folder / "flou é.c").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
        assert explore(folder, "-DFACTOR=2", "--save", folder / "direct.html").wait() == 0
        servers = [explore(folder, "-DFACTOR=2"), explore(folder, "--time-limit=8")]
        page = Browser(folder)
        try:
            check_page(page, servers[0].stdout.readline().strip(), folder)
            check_server(servers[1].stdout.readline().strip())
        finally:
            page.close()
            for server in servers:
                server.terminate()
        assert [server.wait() for server in servers] == [0, 0]
        assert not list((folder / "tmp").iterdir())


if __name__ == "__main__":
    main()
