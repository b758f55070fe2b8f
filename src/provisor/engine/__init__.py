"""What a provider does, as plain functions on wire values. Nothing here knows of protobuf or sockets."""
