"""The `opcert` command: it hands the process over to the program that the package carries."""

import os
import signal
import sys

from ._library import PROGRAM


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execv(PROGRAM, ["opcert", *sys.argv[1:]])


if __name__ == "__main__":
    main()
