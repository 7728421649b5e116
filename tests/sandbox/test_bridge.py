import json

import pytest
from inspect_ai.agent import sandbox_agent_bridge
from inspect_ai.util import sandbox

from lab_bench.sandbox import sandbox_spec

ASK = """
import json, sys, urllib.request
body = json.dumps({"model": "inspect", "messages": [{"role": "user", "content": "Hello"}]}).encode()
url = f"http://127.0.0.1:{sys.argv[1]}/v1/chat/completions"
request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
print(urllib.request.urlopen(request).read().decode())
"""


@pytest.mark.docker
def test_an_agent_in_the_container_reaches_the_model_through_inspects_bridge(in_samples, monkeypatch):
    # The mock model counts tokens with a table that it would download.
    async def no_tokens(*args, **kwargs):
        return 0

    monkeypatch.setattr("inspect_ai.model.ModelAPI.count_text_tokens", no_tokens)

    async def work():
        async with sandbox_agent_bridge() as bridge:
            # The bridge is handed over before its proxy listens.
            listening = f"until (: </dev/tcp/127.0.0.1/{bridge.port}) 2>/dev/null; do sleep 0.2; done"
            await sandbox().exec(["bash", "-c", listening], timeout=120)
            return await sandbox().exec(["python", "-c", ASK, str(bridge.port)], timeout=120)

    (result,) = in_samples(sandbox_spec("lab-docker"), work)
    assert result.success, result.stderr
    assert "mockllm" in json.loads(result.stdout)["choices"][0]["message"]["content"]
