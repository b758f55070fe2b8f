"""From an author's classes and functions to definitions.

1. A definition is built on first use, and a process imports only the components that it is asked about.
2. Building one checks it. Every mistake comes in one SchemaError, and names the class, the field and the fix.
3. Once built, a definition never changes, so all threads share it.
"""
