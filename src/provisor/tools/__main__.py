"""The `provisor` command. Each subcommand is the `command` of a module in `commands/`."""

import sys


def main() -> None:
    try:
        from provisor.tools.commands import provisor

        provisor()
    except ModuleNotFoundError as error:  # One that the project lacks has become a ToolError by now.
        sys.exit(f"The provisor command needs {error.name}. Install provisor as before, with its extra: provisor[dev].")


if __name__ == "__main__":
    main()
