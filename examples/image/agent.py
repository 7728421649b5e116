"""An agent as a command: the prompt comes on standard input, and exit status 0 submits the workspace."""

import json
import os
import sys
import urllib.request
from pathlib import Path

prompt = sys.stdin.read()
sources = [f"# {path}\n{path.read_text()}" for path in sorted(Path("documents").rglob("*")) if path.is_file()]

# The sandbox has no network. This address leads to the model named with --model, which needs no key here.
question = {"model": "inspect", "messages": [{"role": "user", "content": "\n\n".join([*sources, prompt])}]}
request = urllib.request.Request(
    f"{os.environ['OPENAI_BASE_URL']}/chat/completions",
    json.dumps(question).encode(),
    {"Content-Type": "application/json"},
)
with urllib.request.urlopen(request) as response:
    answer = json.load(response)["choices"][0]["message"]["content"]

Path(os.environ["LAB_DELIVERABLES"].splitlines()[0]).write_text(answer)
