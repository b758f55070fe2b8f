import provisor as pv


class Time(pv.Provider):
    """Keeps timestamps in state, and waits."""


class Triggered(pv.Resource[Time], abstract=True):
    triggers: dict[str, str | None] | None = pv.optional(
        "Values whose change replaces the resource.", replace=True, empty_is_null=True
    )
