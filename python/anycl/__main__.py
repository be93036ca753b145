"""The `anycl` command, which is a native program inside the package."""

import os
import signal
import sys

from anycl import prefix


def main() -> None:
    # Python ignores these, and the programs that the command runs would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(prefix() / "bin" / "anycl", ["anycl", *sys.argv[1:]])


if __name__ == "__main__":
    main()
