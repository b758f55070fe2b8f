"""The one exception that tools raise for a problem that the user can fix."""


class ToolError(Exception):
    """Shown as a plain message, without a traceback."""
