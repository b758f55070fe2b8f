"""What a provider does, as plain functions on wire values. Nothing here knows of protobuf or sockets.

Each group imports only those below it, and opens with its rules. docs/architecture.md has the words.

others         data sources, list resources, ephemeral resources, actions and functions
resources      create, read, update, delete, import and migration
planning       the alignment of a request, and the passes that make a plan of it
configuration  validation, and the provider's own configuration
running        one call: an author's code, its failures and its secrets
components     from an author's classes to checked definitions
compare        Satisfies, pairing, and the settling of results
"""
