# Facts that neither Inspect's table nor litellm's holds. A file of your own has the same form, and adds to this one.
# A key is a model as Inspect names it, or its own name alone, which then holds for every provider.
#
# openai-api/acme/counsel-1:
#   family: Acme               # who made it
#   release_date: 2026-03-01
#   context_window: 200000     # input tokens
#   vision: true
#   active_parameters: 32      # billions; gives the compute proxy
#   output_speed: 85           # tokens a second, as you measure it at your provider; gives decode time
format_version: 1

# From the makers' model cards.
gpt-oss-120b: {active_parameters: 5.1}
gpt-oss-20b: {active_parameters: 3.6}
deepseek-v3: {active_parameters: 37}
deepseek-r1: {active_parameters: 37}
kimi-k2-instruct: {active_parameters: 32}
qwen3-235b-a22b: {active_parameters: 22}
