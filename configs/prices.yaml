# Prices that override litellm's table, in dollars per million tokens. A file of your own has the same form,
# and overrides this one. An entry replaces the table's whole entry for that model.
#
# openai-api/acme/counsel-1:   # as Inspect names it
#   input: 2.00
#   output: 10.00
#   cache_read: 0.20           # the input rate if left out
#   cache_write: 2.50          # the input rate if left out
#   cache_write_1h: 4.00
#   reasoning: 10.00           # the output rate if left out
#   batch_discount: 0.5
#   above:                     # for a call whose prompt holds more tokens than this
#     200000: {input: 4.00, output: 15.00, cache_read: 0.40}
format_version: 1
