"""Three scripted agents, which let the benchmark run with no key and no network."""
