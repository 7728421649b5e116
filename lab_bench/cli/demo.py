"""`lab-bench demo`."""

import os
import sys
from pathlib import Path

from lab_bench.cli import options as o
from lab_bench.errors import InputError

AGENTS = ("careful", "hasty", "overconfident")


def demo(out: o.Out = None) -> None:
    """Run three scripted agents on two starter tasks and grade them offline. Needs no key."""
    from lab_bench.cli.conduct import conduct, new_out, start, warn
    from lab_bench.running.contestant import Contestant
    from lab_bench.running.models import model_entrants
    from lab_bench.sandbox import ensure_image

    contestant = Contestant()
    try:
        ensure_image()
    except InputError as error:
        warn(f"{error}\nThe demo's own scripts will run in Inspect's local sandbox, which is not isolated.")
        contestant = Contestant(sandbox="local")
        # The scripts need this installation's Python and its document libraries.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    setup, budget = start({"tag": "demo", "profile": "offline"})
    entrants = model_entrants(setup, contestant, [f"lab-demo/{agent}" for agent in AGENTS], budget)
    conduct(entrants, new_out(out, "demo"), contestant)
