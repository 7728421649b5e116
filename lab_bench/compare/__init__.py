"""Whether one version of an agent did better than another."""
