"""The subcommands, one to a module, each imported only when it is needed."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from provisor.schema.build import SchemaError
from provisor.tools.errors import ToolError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SchemaError as error:
            raise click.ClickException("\n- ".join(["the schema has mistakes.", *error.problems])) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `provisor check | head` should.
        except (ToolError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="provisor")
def provisor() -> None:
    """Write, run, document and ship Terraform and OpenTofu providers in Python."""
