"""`provisor check`."""

from collections import Counter
from pathlib import Path

import click

from provisor.schema.build import SchemaError
from provisor.tools.options import project_option
from provisor.tools.project import Project, find_project
from provisor.tools.wire_schema import describe


@click.command("check")
@project_option
@click.option("--schema", is_flag=True, help="Show the schema as a CLI receives it, and why it differs from the code.")
def command(folder: Path | None, schema: bool) -> None:
    """Report every schema mistake at once.

    Imports all the components, names each mistake with its fix, and says whether protocol 5 (Terraform
    before 1.0) can serve the provider. It needs no CLI and calls no handler.

    \b
      provisor check
      provisor check --schema
    """
    project = find_project(folder)
    provider, *components = definitions = project.definitions()
    if schema:
        for definition in definitions:
            heading, *lines = describe(definition, project.plugin().protocols)
            click.echo("\n".join([click.style(heading, bold=True), *lines, ""]))
    # A name that was given is meant: google-beta has `google_` types.
    if provider.name != project.name and "name" not in provider.cls._pv_options:
        click.echo(
            f'Warning: the source address ends in "{project.name}", but {provider.struct.label} is named '
            f'"{provider.name}", and so are its types. Give the class name="{project.name}".',
            err=True,
        )
    counts = Counter(component.kind for component in components if component.kind != "provider_meta")
    contents = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items())
    click.echo(f"No mistakes in {project.source}: {contents or 'no components'}.")
    click.echo(_protocols(project))


def _protocols(project: Project) -> str:
    offered = project.plugin().protocols
    if offered == (5,):
        return "Protocol 5 can serve it, and is the only one offered."
    try:
        project.definitions(5)
    except SchemaError as error:
        return "\n- ".join(["Protocol 6 can serve it, but protocol 5 cannot:", *error.problems])
    return "Protocols 5 and 6 can serve it" + ("." if 5 in offered else ", but only 6 is offered.")
