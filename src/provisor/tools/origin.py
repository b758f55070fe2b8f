"""Where this provisor came from. No index holds it, so its bare name could fetch a stranger's package."""

import json
from importlib.metadata import distribution

from provisor.tools.errors import ToolError


def provisor_requirement(extra: str = "") -> str:
    """A PEP 508 requirement for the folder, wheel or repository that provisor was installed from."""
    recorded = distribution("provisor").read_text("direct_url.json")
    if recorded is None:
        raise ToolError(
            "provisor was installed by name, so there is no record of where it came from. "
            'Install it from its folder, wheel or git URL: pip install --force-reinstall "provisor[dev] @ URL".'
        )
    origin = json.loads(recorded)
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = url.replace("file:///", "file://localhost/")  # pip 23 refuses a repository's URL that has no host.
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if subdirectory := origin.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    return f"provisor[{extra}] @ {url}" if extra else f"provisor @ {url}"
