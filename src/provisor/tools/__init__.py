"""The command line and what it drives. Nothing here is imported while serving."""
