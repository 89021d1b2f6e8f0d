"""Each language and each view on the page."""

import os
import shutil
import subprocess
from pathlib import Path

from browser import END, wait_until
from page import EXAMPLES, SOURCE, Page, pane, serving

CAPTURES = """#include <sycl/sycl.hpp>
struct grid { int size[2]; };
void scale(sycl::queue &q, float *out, int count, float factor, grid mesh) {
    q.parallel_for(64, [=](sycl::id<1> i) {
        for (int k = 0; k < count; k++)
            out[i + k * mesh.size[1]] *= factor;
    });
}
"""


def run_well(page: Page) -> str:
    page.click("#run")
    page.wait_for("element('#run').textContent === 'Run'")
    assert page.text("#ending") == "It ended with status 0.", page.text("#left")
    return page.text("#output")


def openmp(page: Page) -> None:
    with serving(page.folder, "--target=sm_90,cpu", EXAMPLES / "heat.c") as address:
        page.visit(address)
        assert page.known_names() == ["range", "n", "next", "now"]
        for wrong in ("2.5", "4294967297"):
            page.fill("#known input[name=n]", wrong)
            page.settle("2 of 2 panes failed")
            assert f"'{wrong}' is no value for the int32 'n'" in page.text(".pane .errors")
        page.fill("#known input[name=n]", "4096")
        page.fill("#width", "4")
        page.settle()
        assert page.facts(0)["Width"] == "4" and "4096" in page.contents(pane(0))
        page.choose_kernel("largest_error")
        page.settle()
        assert "not widened, because it" in page.text(".obstacle")
        assert "largest_error" in page.contents(pane(0))
        page.click_line(SOURCE, "#define PI")
        page.press(END + "\n")
        page.settle()
        assert page.text("#kernel :checked").endswith("'largest_error' (line 45)")


def sycl(page: Page) -> None:
    path = page.folder / "copy (1)" / "scale (2).cpp"
    path.parent.mkdir()
    path.write_text(CAPTURES)
    with serving(page.folder, "--compare", "--known", "count=3", path) as address:
        page.visit(address)
        assert page.text("#kernel") == "'lambda' (scale (2).cpp:4)"
        assert page.evaluate("lineOfKernel(chosenKernel())") == 4
        assert page.known_names() == ["range", "count", "out", "mesh.size[1]", "factor"]
        assert page.contents(pane(1)).count("st.global") == 3
        page.click("#typical")
        page.settle()
        assert page.value("#known input[name=out]") == "aligned"


def cuda_and_hip(page: Page) -> None:
    hip = page.folder / "twice.hip"
    hip.write_text("#include <hip/hip_runtime.h>\n"
                   "__global__ void twice(float *y) {\n    y[threadIdx.x] *= 2;\n}\n")
    for path in (EXAMPLES / "saxpy.cu", hip):
        with serving(page.folder, "--compare", "--target=sm_90,gfx942", path) as address:
            page.visit(address)
            page.click_line(pane(1), "global_store")
            assert "y[" in page.marked(SOURCE) and "only in the first" in page.text("#differences")
            assert not any(page.evaluate("pairedPanes[0].shownRows.map(row => !row.mark)"))


def stdpar(page: Page) -> None:
    with serving(page.folder, "--target=gfx942", "-stdpar", EXAMPLES / "norm.cpp") as address:
        page.visit(address)
        assert "scale" in page.known_names()
        page.click_line(pane(0), "v_mul_f64")
        assert "value *= scale" in page.marked(SOURCE)


def fortran(page: Page) -> None:
    if subprocess.run(["ferry-fc", "--version"], capture_output=True).returncode:
        print("skipped, for want of flang")
        return
    shutil.copy(EXAMPLES / "jacobi.f90", page.folder / "jacobi é.f90")
    with serving(page.folder, "--target=sm_90", "jacobi é.f90") as address:
        page.visit(address)
        page.click_line(SOURCE, "new(i, j) = (old")
        assert "global" in page.marked(pane(0))
        assert "the middle is at" in run_well(page)
        page.click_line(SOURCE, "change = 0")
        page.press(END + " +")
        page.settle("The source has errors")
        assert "expected" in wait_until(lambda: page.text(".diagnostic"), "the error is in view")
        assert "ferry-" not in page.text("#messages"), page.text("#messages")


def all_views(page: Page) -> None:
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    views = {"ir": "fmul|fma", "neutral": "fmul", "after simplify": "fmul|fma", "assembly": "fma"}
    if (toolkit / "nvdisasm").exists():
        views["sass"] = "FFMA"
    with serving(page.folder, "--target=sm_90", EXAMPLES / "saxpy.c") as address:
        page.visit(address)
        assert not (toolkit / "ptxas").exists() or {"Registers", "Spills"} <= set(page.facts(0))
        for view, operation in views.items():
            page.click(f"#targets .view option[value='{view}']")
            page.settle()
            page.click_line(SOURCE, "a * x[")
            assert any(word in page.marked(pane(0)) for word in operation.split("|")), view
