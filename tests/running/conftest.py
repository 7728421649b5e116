import pytest

from tests.support.scenes import Cast, decision, flag, write_task

IDS = ("leases/a", "leases/b", "tax/c")


@pytest.fixture
def tasks(tmp_path):
    for name in IDS:
        write_task(tmp_path / "tasks", name, criteria=4)
    return tmp_path / "tasks"


@pytest.fixture
def cast(server):
    """One judge fails a criterion of the first task, and the second is gated: 5/9 gated and 8/9 all-pass."""
    server.respond = Cast(
        fails=lambda request, name: (request.model, name) == ("judge", "C-2") and "leases/a" in request.text,
        flags=lambda request: [flag("The lease ends on 30 June 2031.")],
        decide=lambda number, _: decision(number),
    )
    server.respond.recheck = lambda request: Cast(
        decide=lambda number, _: decision(number, "uphold" if "leases/b" in request.text else "dismiss")
    ).recheck(request)
    return server.respond


@pytest.fixture
def no_backoff(monkeypatch):
    """Inspect waits seconds between tries, which a test has no need to sit through."""
    monkeypatch.setattr("inspect_ai.model._retry.wait_exponential_jitter", lambda **_: lambda _: 0.01)
