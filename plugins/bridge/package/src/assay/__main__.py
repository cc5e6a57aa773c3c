"""The console script `assay`, which becomes the native command."""

import os
import signal
import sys
from typing import NoReturn

from assay._installed import command_environment, command_path


def main() -> NoReturn:
    # Python ignores these, and the command and its workers would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    command = str(command_path())
    try:
        os.execve(command, [command, *sys.argv[1:]], command_environment())
    except OSError as error:
        print(f"assay: error: cannot run {command}: {error.strerror}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
