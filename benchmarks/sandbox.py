"""A sandbox's start, 20 documents, 30 commands and removal, beside Inspect's own `docker` provider.

    python benchmarks/sandbox.py [--repeats N]

Every side uses the engine that DOCKER_HOST names, the same image and the same limits. Inspect's provider
needs engine 24.0.6 and Compose 2. Each side is a whole `eval()` of one sample, with the image already
built. Exits 1 if the target is missed.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from inspect_ai import Task
from inspect_ai import eval as inspect_eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

from lab_bench.errors import InputError
from lab_bench.sandbox import ensure_image, place_sources, release_sandbox, sandbox_spec

DOCUMENTS, DOCUMENT_BYTES, COMMANDS, TARGET = 20, 50_000, 30, 3
OURS, BASELINE = "lab-docker", "docker, files as Inspect copies them"
# Each side's provider, and whether it gets the documents in our one archive.
SIDES = {
    OURS: ("lab-docker", True),
    BASELINE: ("docker", False),
    "docker, files in one archive": ("docker", True),
}


@solver
def working(archived):
    async def solve(state, _generate):
        if archived:
            await place_sources(archived)
        for number in range(COMMANDS):
            command = ["bash", "-c", f"wc -c < documents/{number % DOCUMENTS}.bin"]
            result = await sandbox().exec(command, timeout=1200, timeout_retry=False)
            if result.stdout != f"{DOCUMENT_BYTES}\n":
                raise RuntimeError(f"A command gave the wrong answer: {result}")
        await release_sandbox()
        return state

    return solve


def seconds(side, documents, logs):
    provider, in_archive = SIDES[side]
    files = None if in_archive else {f"documents/{name}": str(path) for name, path in documents.items()}
    task = Task(
        [Sample("work", files=files)],
        solver=working(documents if in_archive else None),
        sandbox=sandbox_spec(provider),
    )
    start = time.perf_counter()
    (log,) = inspect_eval(task, model="mockllm/model", display="none", log_dir=str(logs))
    elapsed = time.perf_counter() - start
    if log.status != "success":
        raise InputError(f"The side '{side}' did not run: {log.error.message if log.error else log.status}")
    return elapsed


def measure(repeats):
    ensure_image()
    with tempfile.TemporaryDirectory() as folder:
        documents = {f"{number}.bin": Path(folder, f"{number}.bin") for number in range(DOCUMENTS)}
        for name, path in documents.items():
            path.write_bytes(random.Random(name).randbytes(DOCUMENT_BYTES))
        # The sides take turns, so that they share the machine's noise. The first round pays for imports.
        rounds = [
            {side: seconds(side, documents, Path(folder, "logs")) for side in SIDES}
            for _ in range(repeats + 1)
        ]
    return {side: [times[side] for times in rounds[1:]] for side in SIDES}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=5, choices=range(1, 101), metavar="N")
    try:
        times = measure(parser.parse_args().repeats)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    medians = {side: statistics.median(values) for side, values in times.items()}
    for side, values in times.items():
        spread = f"{min(values):.2f} to {max(values):.2f}"
        print(
            f"{side:38} median {medians[side]:6.2f} s ({spread}), {medians[side] / medians[OURS]:.1f} x ours"
        )
    ratio = medians[BASELINE] / medians[OURS]
    print(f"{ratio:.1f} times faster than Inspect's provider; the target is {TARGET}.")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
