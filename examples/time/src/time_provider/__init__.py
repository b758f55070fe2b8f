"""A drop-in replacement for hashicorp/time."""

import provisor as pv

app = pv.Plugin("time_provider.provider:Time", ["time_provider.resources", "time_provider.functions"])
