"""The plugin process: handshake, TLS, gRPC, threads, signals and logs. It knows nothing of Terraform's calls."""
