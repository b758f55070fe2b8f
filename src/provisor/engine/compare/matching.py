"""The largest set of pairs between two sides, given each one's candidates.

Indexes that have the same candidates should share one list, which is then gone through only once.
"""

from collections import deque
from typing import TypeAlias

Pairs: TypeAlias = dict[int, int]
"""From an index on the wanted side to one on the available side."""
Candidates: TypeAlias = dict[int, list[int]]


def maximum_matching(candidates: Candidates) -> Pairs:
    """First come, first served. Then earlier choices give way where they can."""
    owners: Pairs = {}
    unseen = {id(options): iter(options) for options in candidates.values()}
    stranded = []
    for at, options in candidates.items():
        free = next((option for option in unseen[id(options)] if option not in owners), None)
        if free is None:
            stranded.append(at)
        else:
            owners[free] = at
    pairs = {at: option for option, at in owners.items()}
    searched: set[int] = set()
    for at in stranded:
        if _make_room(at, candidates, pairs, owners, searched):
            searched.clear()
    return pairs


def _make_room(start: int, candidates: Candidates, pairs: Pairs, owners: Pairs, searched: set[int]) -> bool:
    wanted_by: Pairs = {}
    queue = deque([start])
    while queue:
        at = queue.popleft()
        if id(candidates[at]) in searched:
            continue
        searched.add(id(candidates[at]))
        for option in candidates[at]:
            if option in wanted_by:
                continue
            wanted_by[option] = at
            if option in owners:
                queue.append(owners[option])
                continue
            freed: int | None = option
            while freed is not None:
                taker = owners[freed] = wanted_by[freed]
                pairs[taker], freed = freed, pairs.get(taker)
            return True
    return False
