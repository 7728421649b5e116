"""The agent: its tools and loop, and collecting what it submits."""
