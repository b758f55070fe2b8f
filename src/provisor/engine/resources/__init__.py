"""The life of a managed resource, apart from its plan.

1. Every answer is a whole state without unknowns or write-only values. Core discards any other, and the
   object with it.
2. A result that satisfies what was expected keeps the expected spelling. Any other is drift after `read`, and
   an error after `create` or `update`. Either way the true value is saved.
3. After a failure, only what the handler has shown to be true is saved.
4. Each answer brings the record of origins up to date.
"""
