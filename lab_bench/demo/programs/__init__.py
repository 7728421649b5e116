"""Programs that the scripted agents run in the sandbox, where lab_bench cannot be imported."""
