"""What authors subclass and call. The public names are gathered in `provisor` itself."""
