import sys

import pytest
from inspect_ai.util import SandboxEnvironmentSpec

from lab_bench.errors import InputError
from lab_bench.sandbox import sandbox_spec


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("podman", {}, "no sandbox named 'podman'. Choose lab-docker, docker, k8s or local"),
        ("local", {"image": "agent:1"}, "can't run the image agent:1"),
        ("local", {"max_containers": 2}, "needs the lab-docker sandbox"),
        ("lab-docker", {"max_containers": 0}, "must be 1 or more"),
    ],
)
def test_a_sandbox_that_cannot_be_given_is_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        sandbox_spec(name, **options)


def test_kubernetes_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "k8s_sandbox", None)
    with pytest.raises(InputError, match=r"pip install '\.\[k8s\]'"):
        sandbox_spec("k8s")


@pytest.mark.parametrize("image", [None, "agent:1"])
@pytest.mark.parametrize("exclude_none", [False, True])
def test_the_settings_come_back_from_a_log(image, exclude_none):
    spec = sandbox_spec("lab-docker", image)
    assert SandboxEnvironmentSpec.model_validate_json(spec.model_dump_json(exclude_none=exclude_none)) == spec
