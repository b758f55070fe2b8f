"""Signs a release with the user's GnuPG."""

import shutil
from pathlib import Path

from provisor.tools.errors import ToolError
from provisor.tools.programs import run

_RSA_AND_DSA = ("1", "3", "17")


def require_key(key: str) -> None:
    """Fails now, and not after the build."""
    if shutil.which("gpg") is None:
        raise ToolError("Signing needs GnuPG, and there is no gpg on PATH.")
    run(["gpg", "--batch", "--list-secret-keys", "--", key], f"GnuPG has no secret key {key!r}.")


def sign(file: Path, signature: Path, key: str) -> bool:
    """Writes a detached, binary signature. Tells whether the Terraform Registry takes a key of this kind."""
    options = ["--batch", "--yes", "--no-armor", "--status-fd=1", f"--local-user={key}", f"--output={signature}"]
    status = run(["gpg", *options, "--detach-sign", "--", file], f"GnuPG could not sign with {key!r}.")
    return any(line.split()[3] in _RSA_AND_DSA for line in status.splitlines() if " SIG_CREATED " in line)
