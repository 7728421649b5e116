"""What Inspect imports to find the task, the scorer, the sandbox and the demo's models."""

import lab_bench.demo.provider
import lab_bench.running.task
import lab_bench.sandbox.provider  # noqa: F401
