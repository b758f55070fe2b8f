"""Terraform's types and values, as plain Python data.

A *wire value* is `None`, a `str`, a `bool`, a number (`int` or `Decimal`), a `list` (for lists, sets and
tuples), a `dict` (for maps and objects), a `Typed` (for a dynamic value) or an `Unknown`. It carries no
type of its own. Wire values are shared freely, so nothing mutates one that it did not make.
"""
