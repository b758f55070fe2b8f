"""One module for each type, named for it, so that a process imports only what it uses."""
