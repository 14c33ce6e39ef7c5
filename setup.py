"""Builds the wheel's library and program with Autotools. pyproject.toml has all else.

CC, CFLAGS and the like reach configure, as do the words of CONFIGURE_FLAGS. JOBS limits make.
"""

# mypy: allow-subclassing-any
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

TOP = Path(__file__).parent.resolve()
VERSION = re.findall(r"AC_INIT\(\[\w+\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0]
NEEDS = (
    "gcc make autoconf automake libtool pkg-config libsleef-dev libjansson-dev nettle-dev "
    "librandom123-dev ocl-icd-opencl-dev"
)
# A checkout may have been built in place. The wheel is built in a copy without those products.
PRODUCTS = shutil.ignore_patterns(".*", "*.a", "*.la", "*.lo", "*.o")


def copy_sources(to: Path) -> None:
    for verb, *names in map(str.split, (TOP / "MANIFEST.in").read_text().splitlines()):
        for name in names:
            if verb == "graft":
                shutil.copytree(TOP / name, to / name, ignore=PRODUCTS)
            elif verb == "include":
                shutil.copy(TOP / name, to)


def compile_into(native: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        copy_sources(source)
        jobs = os.environ.get("JOBS") or len(os.sched_getaffinity(0))
        flags = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
        for command in (
            ["autoreconf", "-i"],
            ["./configure", "-q", "--disable-dependency-tracking", *flags],
            ["make", "-s", f"-j{jobs}", "all"],
        ):
            environment = {"CFLAGS": "-O2", **os.environ, "MAKEFLAGS": ""}
            try:
                subprocess.run(command, cwd=source, env=environment, check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                sys.exit(f"{error}\nBuilding opcert needs these, by their Debian names: {NEEDS}")
        native.mkdir(exist_ok=True)
        for product in "opcert", ".libs/libopcert.so":
            shutil.copy(source / product, native)


class BuildWithC(build_py):
    def run(self) -> None:
        if self.editable_mode:
            sys.exit("To work on opcert, set OPCERT_BUILDDIR instead: see docs/python.md.")
        super().run()
        compile_into(Path(self.build_lib, "opcert", "native"))


class WheelWithLibraries(bdist_wheel):
    dist_dir: str

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]  # ctypes binds the library for any Python

    def run(self) -> None:
        final = self.dist_dir
        with tempfile.TemporaryDirectory() as self.dist_dir:
            super().run()
            (bare,) = Path(self.dist_dir).glob("*.whl")
            repair = [sys.executable, "-m", "auditwheel", "repair", "-w", final, str(bare)]
            subprocess.run(repair, check=True)


class WithBinaries(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(
    version=VERSION,
    distclass=WithBinaries,
    cmdclass={"build_py": BuildWithC, "bdist_wheel": WheelWithLibraries},
    options={"build": {"build_base": "build-wheel"}},
)
