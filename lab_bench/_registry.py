"""What Inspect imports to find the task, scorer and sandbox."""
