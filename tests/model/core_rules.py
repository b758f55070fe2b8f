"""Core's checks of a plan and of a result."""

import itertools

from provisor import UNKNOWN


def same(part, one, other):
    """Exact equality, where a set has no order."""
    return fits(part, one, other, exact=True)


def fits(part, planned, actual, exact=False):
    """Whether `actual` is what `planned` promised."""
    if planned is UNKNOWN:
        return not exact or actual is UNKNOWN
    if planned is None or actual is None or actual is UNKNOWN:
        return planned is actual

    def element(one, other):
        if one is UNKNOWN or other is UNKNOWN:
            return one is UNKNOWN and (not exact or other is UNKNOWN)
        return all(fits(p, one[p.name], other[p.name], exact) for p in part.parts) if part.parts else one == other

    if part.shape == "one":
        return element(planned, actual)
    if part.shape == "map":
        return planned.keys() == actual.keys() and all(element(planned[k], actual[k]) for k in planned)
    orders = itertools.permutations(actual) if part.shape == "set" else [actual]
    return len(planned) == len(actual) and any(all(map(element, planned, order)) for order in orders)


def valid(parts, config, planned, prior):
    return all(_valid(p, config[p.name], planned[p.name], prior and prior[p.name]) for p in parts)


def _valid(part, config, planned, prior):
    if part.mode == "write_only":
        return planned is None
    if same(part, config, planned) or part.mode == "computed":
        return True
    if config is None:
        return part.mode in ("optional_computed", "default")
    if part.mode != "block" and prior is not None and config is not UNKNOWN and same(part, prior, planned):
        return True
    if not part.parts or planned is None or UNKNOWN in (planned, config):
        return False
    if part.shape == "one":
        return valid(part.parts, config, planned, prior)
    if part.shape == "set":
        return part.mode == "block" or len(config) == len(planned)
    if len(config) != len(planned):
        return False
    priors = prior if isinstance(prior, dict) else dict(enumerate(prior or ()))
    return all(
        planned[at] is UNKNOWN if config[at] is UNKNOWN else valid(part.parts, config[at], planned[at], priors.get(at))
        for at in (config if part.shape == "map" else range(len(config)))
    )
