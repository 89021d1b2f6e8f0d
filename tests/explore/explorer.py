#!/usr/bin/env python3
"""Runs the explorer's tests in one browser: explorer.py [quick|slow|NAME]..."""

import shutil
import sys
import tempfile
from pathlib import Path

import everyday
import languages
import limits
from page import Page

GROUPS = {
    "quick": [everyday.one_session, limits.refusals, limits.options],
    "slow": [everyday.changed_files, everyday.endless_programs, everyday.small_windows,
             everyday.two_tabs, everyday.encodings,
             limits.programs, limits.alignment, languages.openmp, languages.sycl,
             languages.cuda_and_hip, languages.stdpar, languages.fortran, languages.all_views],
}


def main() -> None:
    if not shutil.which("chromedriver") or not shutil.which("chromium"):
        print("skipped, for want of chromium and chromedriver")
        sys.exit(77)
    tests = [test for group, members in GROUPS.items() for test in members
             if {group, test.__name__} & set(sys.argv[1:] or ["quick"])]
    assert tests, __doc__
    with tempfile.TemporaryDirectory() as folder:
        page = Page(Path(folder))
        try:
            for test in tests:
                print(test.__name__, flush=True)
                test(page)
                assert not (errors := page.script_errors()), errors
        finally:
            page.close()


if __name__ == "__main__":
    main()
