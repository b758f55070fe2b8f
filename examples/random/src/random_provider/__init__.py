"""A drop-in replacement for hashicorp/random."""

import provisor as pv

app = pv.Plugin("random_provider.provider:Random", ["random_provider.resources"])
