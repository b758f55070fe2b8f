"""The plugin protocol, versions 5 and 6: decode a request, call the engine, encode the answer."""
