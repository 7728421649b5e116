format_version: 1
openai-api/local/counsel: {input: 1, output: 2}
