"""From a configuration and a prior state to a plan.

1. One request builds one *alignment* (alignment.py): each planned object with its config, its partner and its
   place. Every other module here is a pass over it. Only what a hook rewrites is aligned again.
2. Core plans twice, and the second plan may only fill in unknowns. So where a partner is undecided, the first
   plan takes the worse case: what would be inherited is unknown, and what might replace does.
3. An edit is never swallowed. What a plan shows as changed is the Same, reaches a handler, or has a warning.
4. What state cannot say about a value is in the *record of origins* (origins.py). Older and foreign state has
   none, and an edit that planned nothing leaves it stale, so every rule has a safe answer without it.
"""
