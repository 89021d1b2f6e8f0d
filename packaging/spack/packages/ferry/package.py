"""Ferry's recipe for Spack 1.0. It has never been run."""

import os
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage, generator

from spack.package import depends_on, find, license, requires, run_after, version


class Ferry(CMakePackage):
    """Compile CUDA, HIP, SYCL, OpenMP or C once, and run it on any accelerator."""

    # This is the checkout that holds the recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    license("Apache-2.0")
    version("main", branch="main")
    generator("ninja")

    depends_on("c", type="build")
    requires("%c=llvm@22")
    depends_on("cmake@3.25:", type="build")
    depends_on("llvm@22 +clang +lld targets=all", type=("build", "link", "run"))
    depends_on("jansson")
    depends_on("libmicrohttpd")
    depends_on("opencl-c-headers")
    depends_on("xxhash")
    depends_on("zlib-api")
    depends_on("zstd")
    # This has the explorer's editor, CodeMirror 5.
    depends_on("py-nbclassic", type="build")

    def cmake_args(self):
        editor = Path(find(self.spec["py-nbclassic"].prefix, "clike.js")[0]).parents[2]
        return [
            self.define("CMAKE_C_COMPILER", os.environ["CC"]),
            self.define("FERRY_LLVM_CONFIG", self.spec["llvm"].prefix.bin.join("llvm-config")),
            self.define("FERRY_CODEMIRROR", str(editor)),
        ]

    @run_after("install")
    def link_compilers(self):
        os.symlink(self.spec["llvm"].prefix, self.prefix.libexec.join("ferry-tools"))
