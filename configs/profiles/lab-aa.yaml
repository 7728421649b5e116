# The published LAB-AA v1.1 set-up. It needs OPENAI_API_KEY, XAI_API_KEY and ANTHROPIC_API_KEY.
format_version: 1
judges:
  - {model: openai/gpt-6-sol, reasoning_effort: medium}
  - {model: grok/grok-4.7, reasoning_effort: medium}
  - {model: anthropic/claude-opus-5-5, reasoning_effort: medium}
auditor: {model: openai/gpt-6-sol, reasoning_effort: high}
