"""The `provisor` command. Each subcommand is the `command` of a module in `commands/`."""

import sys
from importlib.util import find_spec


def main() -> None:
    if find_spec("click") is None:
        sys.exit("The provisor command needs its tools. Install provisor with the extra: provisor[dev].")
    from provisor.tools.commands import provisor

    provisor()


if __name__ == "__main__":
    main()
