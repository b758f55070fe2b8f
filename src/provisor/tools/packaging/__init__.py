"""Turns a project into packages that need no Python, and those into a release.

`build.py` is the way in. A package holds:

    terraform-provider-NAME_vX.Y.Z   the launcher
    start.py                         what the launcher runs
    python/                          a pruned CPython, with the project and its wheels in site-packages
    packages/                        the wheels alone, in a light package
    prepared/                        the encoded schemas
    LICENSES.txt

The CLI hashes the installed folder on every command. So each byte and file costs time, and nothing may
ever be written there.
"""
