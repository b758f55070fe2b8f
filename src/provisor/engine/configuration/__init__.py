"""What the user wrote, checked before anything acts on it.

1. Whatever is unknown passes for now. Core validates again when it knows more.
2. All errors come in one run, each at its own line.
3. Validation has no configured provider, and needs none of the provider's environment variables.
"""
