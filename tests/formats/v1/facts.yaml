format_version: 1
anthropic/claude-sonnet-5-5: {active_parameters: 10}
