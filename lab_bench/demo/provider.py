"""The scripted agents as Inspect models: lab-demo/careful, lab-demo/hasty and lab-demo/overconfident."""

import math

from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from lab_bench.demo.script import AGENTS, Turn, turns_for
from lab_bench.errors import InputError

_BYTES_PER_TOKEN = 4
_NO_SCRIPT = "I am a scripted agent, and I have no script for this task."
_NOT_ACCEPTED = "My script has ended and its files were not accepted. An earlier command must have failed."


@modelapi(name="lab-demo")
class ScriptedAgent(ModelAPI):
    """Plays the next turn of a script. It keeps no state: the conversation says where it has got to."""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
    ) -> None:
        if model_name not in AGENTS:
            choices = ", ".join(f"lab-demo/{agent}" for agent in AGENTS)
            raise InputError(f"There is no scripted agent lab-demo/{model_name}. Choose from {choices}.")
        super().__init__(model_name, base_url, api_key, config=config or GenerateConfig())

    async def generate(
        self,
        input: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,  # noqa: ARG002
        config: GenerateConfig,  # noqa: ARG002
    ) -> ModelOutput:
        name = f"lab-demo/{self.model_name}"
        if tools:
            played = sum(message.role == "assistant" for message in input)
            prompt = next((message.text for message in input if message.role == "user"), "")
            turn = _next_turn(turns_for(self.model_name, prompt), played)
            output = ModelOutput.for_tool_call(
                name, turn.tool, turn.arguments, tool_call_id=f"call-{played + 1}", content=turn.says
            )
        else:
            output = ModelOutput.from_content(name, _NO_SCRIPT)
        read, written = await self.count_tokens(input), await self.count_tokens([output.message])
        output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
        return output

    async def count_text_tokens(self, text: str) -> int:
        """An estimate from the length, because Inspect's own downloads a vocabulary."""
        return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def _next_turn(turns: tuple[Turn, ...], played: int) -> Turn:
    if played < len(turns):
        return turns[played]
    reason = _NOT_ACCEPTED if turns else _NO_SCRIPT
    return Turn(reason, "abandon", {"reason": reason})
