"""The planner's judge: random resources, histories and a fickle API, with oracles of its own.

The model shares no logic with the engine, and talks to it only through the protocol. A *meaning* is what a
value stands for: a small number for a scalar, 0 for the empty string or false, and None for null. The config and
the API each spell meanings in their own random ways.

schemas     what a resource declares
meanings    values, edits, and when a remote object is what was asked for
spellings   meanings as configuration, and as Python values
hooks       the modifiers and `modify_plan`
api         the remote system, and the handlers that talk to it
histories   what happens to one resource, step by step
oracles     what must hold after each step
replacements  when a change must replace the object, and when it may
check       runs it all under Hypothesis
core        Terraform's part, and core_rules its checks
"""
