"""What the server refuses or stops, the command's options, and the alignment of two listings."""

import http.client
import json
import random
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from page import EXAMPLES, Page, pane, serving

SAXPY = EXAMPLES / "saxpy.c"


def send(address: str, request: str, headers: dict[str, str],
         body: str | None = None) -> tuple[int, bytes]:
    link = http.client.HTTPConnection(urlsplit(address).netloc)
    method, path = request.split()
    link.request(method, path, body, headers)
    reply = link.getresponse()
    return reply.status, reply.read()


def token_of(address: str) -> dict[str, str]:
    return {"X-Ferry-Token": address.partition("=")[2]}


def refusals(page: Page) -> None:
    with serving(page.folder, SAXPY) as address:
        query, token = "?" + urlsplit(address).query, token_of(address)
        assert send(address, f"GET /{query}", {"Host": "localhost:1"})[0] == 200
        assert send(address, f"GET /{query}", {"Host": "localhost.invalid"})[0] == 403
        for wrong in ("", "?token=" + 32 * "0"):
            assert send(address, f"GET /{wrong}", {})[0] == 403
        for path in ("/run", "/build", "/show", "/file"):
            assert send(address, f"POST {path}{query}", {}, "{}")[0] == 403
            for origin in ("http://127.0.0.1:1", "null"):
                assert send(address, f"POST {path}", token | {"Origin": origin}, "{}")[0] == 403
        assert send(address, "POST /run", token | {"Content-Length": str(3 << 20)})[0] == 413
        assert send(address, "POST /build", token, "[")[0] == 400
        assert json.loads(send(address, "POST /show", token, '{"build": 9}')[1])["isGone"]
        listening = f"0100007F:{urlsplit(address).port:04X} 00000000:0000 0A"
        assert listening in Path("/proc/net/tcp").read_text()


def programs(page: Page) -> None:
    with serving(page.folder, "--time-limit=8", SAXPY) as address:
        def run(body: str) -> tuple[bytes, str]:
            source = json.dumps({"source": f"#include <stdio.h>\nint main(void) {{ {body} }}"})
            output, ending = send(address, "POST /run", token_of(address), source)[1].split(b"\0")
            return output, json.loads(ending)["text"].strip()

        assert run('puts("a"); getchar(); for (;;);') == (
            b"a\n", "Stopped: it ran past the time limit.")
        assert run('puts("a"); fputs("b", stderr); putchar(0); return 3;') == (
            b"a\nb ", "It ended with status 3.")
        assert "Segmentation" in run("return *(volatile int *)0;")[1]
        output, ending = run("oops")
        assert b"saxpy.c:2" in output and ending == "It did not build."


def options(page: Page) -> None:
    def save(*words: str) -> str:
        return subprocess.run(["ferry", "explore", "--save", "y.html", *words, SAXPY],
                              cwd=page.folder, capture_output=True, text=True).stderr

    assert not save("--group", "64", "--target=gfx942", "--compare", "--known", "a=2")
    page.visit((page.folder / "y.html").as_uri())
    assert page.facts(1)["Group"] == "64" and int(page.facts(1)["Registers"]) > 0
    assert "2.0" in page.marked(pane(1), "added") or "v_add_f32" in page.marked(pane(1), "added")
    assert "'sixty' is no group size" in save("--group", "sixty", "--target=sm_90")
    assert "no kernel reads an argument called 'b'" in save("--known", "b=2")
    assert "explorer does not have" in save("--regroup", "64")


def common_length(left: list[int], right: list[int]) -> int:
    row = [0] * (len(right) + 1)
    for item in left:
        above, row = row, [0]
        for index, other in enumerate(right):
            row.append(above[index] + 1 if item == other else max(above[index + 1], row[-1]))
    return row[-1]


def alignment(page: Page) -> None:
    """Matches are in order, and as many as possible unless the listings are very different."""
    draw = random.Random(1).randrange
    pairs = [[[draw(kinds) for _ in range(draw(most))] for _ in range(2)]
             for kinds, most in [(1 + draw(6), 30) for _ in range(200)] + 4 * [(40, 4000)]]
    with serving(page.folder, "--target=spirv", SAXPY) as address:
        page.open(address)
        results = page.evaluate("arguments[0].map(pair => findMatches(...pair))", pairs)
    for (left, right), matches in zip(pairs, results):
        assert all(left[x] == right[y] for x, y in matches)
        assert all(a[0] < b[0] and a[1] < b[1] for a, b in zip(matches, matches[1:]))
        assert len(left + right) > 60 or len(matches) == common_length(left, right)
