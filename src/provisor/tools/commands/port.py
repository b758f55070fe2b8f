"""`provisor port`."""

from pathlib import Path
from typing import BinaryIO

import click

from provisor.tools.porting import port
from provisor.tools.porting.report import report

_PLACES_SHOWN = 10


@click.command("port")
@click.argument("schema", type=click.File("rb"))
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new or empty folder.")
@click.option("--provider", metavar="NAME", help="Which provider to port, if SCHEMA holds several.")
def command(schema: BinaryIO, out: Path, provider: str | None) -> None:
    """Start a project from an existing provider's schema.

    SCHEMA is the output of `terraform providers schema -json`, or - to read it from standard input.
    """
    ported, changes = port(schema.read(), out, provider)
    click.echo(report(ported, changes, _PLACES_SHOWN))
    click.echo(f"Wrote {click.format_filename(out)}, with this report as PORTING.md. There, try `provisor check`.")
