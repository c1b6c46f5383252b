"""Models that others run for us: any of transformers, and any behind a server."""
