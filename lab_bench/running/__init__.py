"""Wire the stages into an Inspect task, and run it so that nothing is paid for twice."""
