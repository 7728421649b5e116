"""Inspect's own checks of a sandbox provider."""

import pytest
from inspect_ai.util import SandboxUserUnsupportedError
from inspect_ai.util._sandbox import self_check

pytestmark = [pytest.mark.docker, pytest.mark.anyio]

# These add an account as root, and the sandbox runs nothing as root.
NEED_ROOT = ["test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"]
CHECKS = [name for name in vars(self_check) if name.startswith("test_") and name not in NEED_ROOT]


@pytest.mark.parametrize("check", CHECKS)
async def test_passes_inspects_check(shared_box, check):
    await getattr(self_check, check)(shared_box)


@pytest.mark.parametrize("check", NEED_ROOT)
async def test_refuses_the_checks_that_need_root(shared_box, check):
    with pytest.raises(SandboxUserUnsupportedError):
        await getattr(self_check, check)(shared_box)
