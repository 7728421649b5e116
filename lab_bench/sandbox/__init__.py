"""The agent's machine: our Docker provider, its image, and the same isolation on other providers."""

from lab_bench.sandbox.engine import SandboxFault, engine_problem
from lab_bench.sandbox.image import ensure_image
from lab_bench.sandbox.provider import release_sandbox
from lab_bench.sandbox.sources import place_sources
from lab_bench.sandbox.spec import sandbox_spec

__all__ = [
    "SandboxFault",
    "engine_problem",
    "ensure_image",
    "place_sources",
    "release_sandbox",
    "sandbox_spec",
]
