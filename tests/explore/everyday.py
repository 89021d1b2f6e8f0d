"""Ordinary tasks on the page: linking, editing, comparing, running, reloading and saving."""

from pathlib import Path

from browser import CONTROL, DOWN, END, ESCAPE, TAB, wait_until
from page import SOURCE, Page, pane, serving

MARKUP = "</script><img src=x onerror=window.broken=1>"
NAME = "flou é.c"
BLUR = f"""#include "weight.h"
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
    printf("%g on %s %s {MARKUP}\\n", all[3], ferry_queue_device(q)->id, argv[argc - 1]);
}}
"""
OUTPUT = f"42 on check:0 $(a b) {MARKUP}"
ENDLESS = """#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    printf("%d\\n", getpid());
    while (argc > 1)
        puts(argv[1]);
    pause();
}
"""


def write_blur(folder: Path) -> Path:
    """The browser keeps a draft for each path, so each test has its own folder."""
    folder.mkdir(exist_ok=True)
    (folder / "weight.h").write_text("#define WEIGHT FACTOR\n")
    (folder / NAME).write_text(BLUR, encoding="utf-8-sig", newline="\r\n")
    return folder / NAME


def follow_links(page: Page) -> None:
    for index, load in enumerate(["ld.global", "OpFAdd", "fadd"]):
        page.click_line(pane(index), load)
        assert "sum += " in page.marked(SOURCE), index
        page.click_line(SOURCE, "out[i]")
        assert ["st.global", "OpStore", "store "][index] in page.marked(pane(index)), index
    page.evaluate(f"{pane(1)}.scrollTo(0, 0)")
    page.click_line(SOURCE, "out[i]")
    assert page.evaluate(f"{pane(1)}.getScrollInfo().top") > 0


def leave_by_keyboard(page: Page) -> None:
    page.click_line(pane(0), "ret")
    page.press(TAB)
    assert page.evaluate("document.activeElement.className") == "target"
    page.click_line(SOURCE, "for (int k")
    page.press(DOWN)
    assert "sum += " in page.marked(SOURCE)
    page.press(END + TAB + "// mine" + ESCAPE + TAB)
    assert "k];   // mine" in page.contents(SOURCE)
    assert page.evaluate("document.activeElement.id") == "run"


def compare_versions(page: Page) -> None:
    page.click("#compare")
    page.settle()
    assert "the same" in page.text("#differences")
    page.fill("#known input[name=radius]", "2")
    page.settle()
    assert page.contents(pane(1)).count("ld.global") == 5
    assert "bra" in page.marked(pane(0), "removed") and "ld.global" in page.marked(pane(1), "added")
    assert page.contents(pane(0)).count("\n") == page.contents(pane(1)).count("\n")
    assert int(page.facts(1)["Instructions"]) < int(page.facts(0)["Instructions"])


def run_and_reload(page: Page) -> None:
    page.click("#device option:last-child")
    page.fill("#arguments", "'$(a b)'")
    page.click("#run")
    page.wait_for("element('#run').textContent === 'Run'")
    page.fill("#group", "8,4")
    page.settle()
    assert page.text("#output") == OUTPUT and page.facts(0)["Group"] == "8×4"
    before = page.text("main")
    page.reload()
    page.settle()
    assert "// mine" in page.contents(SOURCE) and page.value("#known input[name=radius]") == "2"
    assert page.text("#output") == OUTPUT and page.text("#differences") in before


def save_with_an_error(page: Page, address: str) -> None:
    code = page.contents(pane(1))
    page.click_line(SOURCE, "<stdio.h>")
    page.press(f"{END}\n#error {MARKUP}")
    page.click("#save")
    saved = page.fetch_download(f"{NAME}.html")
    assert address.partition("=")[2] not in saved.read_text()
    for place in (saved.as_uri(), None):
        page.open(place) if place else page.call("/back", {})
        page.settle("The source has errors")
        assert page.text(".diagnostic") == MARKUP and page.text("#output") == OUTPUT
        assert not place or page.contents(pane(1)) == code
        assert not page.evaluate("window.broken")


def one_session(page: Page) -> None:
    path = write_blur(page.folder)
    with serving(page.folder, "-DFACTOR=2", "--target=sm_90,spirv,mp_31", path) as address:
        page.visit(address)
        follow_links(page)
        leave_by_keyboard(page)
        compare_versions(page)
        run_and_reload(page)
        save_with_an_error(page, address)
    kept = next(page.folder.glob(f"tmp/*/{NAME}")).read_bytes()
    assert kept.startswith(path.read_bytes()[:30]) and b"// mine\r\n" in kept
    assert "// mine" not in path.read_text()


def changed_files(page: Page) -> None:
    path = write_blur(page.folder / "changed")
    words = ["-DFACTOR=2", "--target=gfx942", f"changed/{NAME}"]
    with serving(page.folder, *words) as address:
        page.visit(address)
        path.write_text(BLUR + "// second\n")
        page.reload()
        page.click_line(SOURCE, "// second")
        page.press(END + " edited")
        page.fill("#group", "32")
        page.settle()
    path.write_text(BLUR + "// third\n")
    with serving(page.folder, "--group=128", *words) as address:
        page.visit(address)
        assert "second edited" in page.contents(SOURCE) and "changed" in page.text("#conflict")
        assert page.facts(0)["Group"] == "128" and page.facts(0)["Spills"] == "0 regs"
        page.click("#download")
        assert "second edited" in page.fetch_download(NAME).read_text()
        page.click("#revert")
        page.click_line(SOURCE, "// third")
        assert not page.text("#conflict")
        page.press("z", held=CONTROL)
        assert "second edited" in page.contents(SOURCE)
        page.settle()
    page.fill("#group", "64")
    page.settle("Not compiled")
    assert "does not answer" in page.text("#messages")
    page.click("#revert")


def two_tabs(page: Page) -> None:
    (page.folder / "tabs.c").write_text("int one;\n")
    with serving(page.folder, "tabs.c") as address:
        def visit(text: str) -> None:
            page.visit(address, "No kernels")
            page.click_line(SOURCE, "int one;")
            page.press(END + text)
            page.settle("No kernels")

        visit("")
        with page.another_tab():
            visit("// second")
        page.reload()
        with page.another_tab():
            visit("")
            assert "// second" in page.contents(SOURCE)
        visit("// fir")
        visit("st")
    assert sorted(path.read_text() for path in page.folder.glob("tmp/*/tabs.c")) == [
        "int one;// first\n", "int one;// second\n"]


def encodings(page: Page) -> None:
    text = 'int main(void) { return sizeof "é¿"; }\r\n'
    for encoding, size in (("latin-1", 3), ("utf-8-sig", 5)):
        path = page.folder / f"{encoding}.c"
        path.write_bytes(text.encode(encoding))
        edited = text.replace("}", "}//ü\r\n").encode(encoding)
        with serving(page.folder, path) as address:
            page.visit(address, "No kernels")
            page.click_line(SOURCE, "é¿")
            page.press(END + "//ü\n")
            page.settle("No kernels")
            page.click("#download")
            assert page.fetch_download(path.name).read_bytes() == edited
            page.click("#run")
            page.wait_for("element('#run').textContent === 'Run'")
            assert page.text("#ending") == f"It ended with status {size}."
        assert next(page.folder.glob(f"tmp/*/{path.name}")).read_bytes() == edited


def endless_programs(page: Page) -> None:
    (page.folder / "endless.c").write_text(ENDLESS)
    with serving(page.folder, "endless.c") as address:
        page.visit(address, "No kernels")
        for end in (lambda: page.click("#run"), page.reload):
            page.click("#run")
            process = Path("/proc", wait_until(lambda: page.text("#output"), "there is output"))
            assert process.exists() and page.text("#run") == "Stop"
            end()
            wait_until(lambda: not process.exists(), "the program has ended")
            assert page.text("#ending") == "Stopped." and page.text("#output") == process.name
        page.fill("#arguments", "again")
        page.click("#run")
        page.wait_for("element('#ending').textContent.includes('8 MiB')")
        assert "left out" in page.text("#output") and len(page.text("#output")) < 60000
        page.fill("#arguments", "")
        page.click("#run")
        page.wait_for("element('#ending').textContent === 'Running'")
    page.wait_for("element('#run').textContent === 'Run'")
    assert "`ferry explore`" in page.text("#ending")


def small_windows(page: Page) -> None:
    with serving(page.folder, "-DFACTOR=2", write_blur(page.folder / "small")) as address:
        page.visit(address)
        for _ in range(6):
            page.click("#add")
        page.settle()
        assert all(page.contents(pane(index)) for index in range(9))
        for width in (390, 900, 1500):
            page.resize(width, 860)
            for layout in ("#compare", "#browse"):
                page.click(layout)
                boxes = page.evaluate("visiblePanes().map(({editor}) => "
                                      "editor.getWrapperElement().getBoundingClientRect())")
                assert all(box["width"] > 260 and box["height"] > 180 for box in boxes), boxes
                assert page.evaluate("document.documentElement.scrollWidth") <= width
