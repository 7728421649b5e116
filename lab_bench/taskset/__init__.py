"""Load, validate and fingerprint tasks."""
