format_version: 1
name: firm
judges:
  - anthropic/claude-opus-5-5
  - model: openai-api/local/counsel
    reasoning_effort: low
    context_window: 64000
    config: {max_tokens: 8000}
    args: {}
auditor: {model: openai/gpt-6-sol, schema_in_cache_key: false}
criteria_per_call: 1
batch: false
citations: false
retries: 4
prices: prices.yaml
facts: facts.yaml
agent: {max_turns: 200, command_seconds: 1200, compact_at: 0.7, max_seconds: null, context_window: null, vision: null}
