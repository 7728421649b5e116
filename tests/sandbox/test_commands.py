"""What an agent does to itself is a failed command. What Docker does is a fault."""

import errno
import socket

import anyio
import pytest
from inspect_ai.util import OutputLimitExceededError, SandboxTimeoutError
from inspect_ai.util._sandbox.limits import override_max_exec_output_size

from lab_bench.sandbox import SandboxFault, command, container

pytestmark = [pytest.mark.docker, pytest.mark.anyio]


async def bash(box, code, timeout=60):  # noqa: ASYNC109
    return await box.exec(["bash", "-c", code], timeout=timeout)


async def sleepers(box):
    return sorted((await bash(box, "ps -C sleep -o args=")).stdout.splitlines())


async def until_exists(box, name):
    assert (await bash(box, f"until [ -e {name} ]; do sleep 0.05; done")).success


async def test_a_timeout_kills_every_descendant_and_spares_earlier_commands(box):
    await bash(box, "sleep 100 &")
    runaway = "echo begun; trap '' TERM; (setsid env -i sleep 201 &); nohup sleep 202 & while :; do :; done"
    with pytest.raises(SandboxTimeoutError) as caught:
        await bash(box, runaway, timeout=1)
    assert (caught.value.reason, caught.value.truncated_output) == ("command", "begun\n")
    assert await sleepers(box) == ["sleep 100"]


async def test_a_cancelled_command_is_killed(box):
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(bash, box, "touch begun; sleep 200")
        await until_exists(box, "begun")
        tasks.cancel_scope.cancel()
    assert await sleepers(box) == []


async def test_a_background_process_neither_holds_the_command_nor_stays_a_zombie(box):
    result = await bash(box, "sleep 200 & (true &); echo done")
    assert (result.returncode, result.stdout) == (0, "done\n")
    assert await sleepers(box) == ["sleep 200"]
    assert "Z" not in (await bash(box, "ps -e -o state=")).stdout


async def test_long_output_keeps_both_ends_says_so_and_lets_the_command_finish(shared_box):
    with override_max_exec_output_size(1000), pytest.raises(OutputLimitExceededError) as caught:
        await bash(shared_box, "echo first; head -c 3000000 /dev/zero; echo last; exit 7")
    text = caught.value.truncated_output
    assert text.startswith("first\n")
    assert "2,999,011 bytes of output left out" in text
    assert text.endswith("last\n\n[The command exited with 7.]")


async def test_endless_output_is_killed(shared_box, monkeypatch):
    monkeypatch.setattr(command, "FLOOD_BYTES", 1 << 20)
    with override_max_exec_output_size(1000), pytest.raises(OutputLimitExceededError) as caught:
        await bash(shared_box, "yes")
    assert caught.value.truncated_output.endswith("[The command was killed for printing too much.]")
    assert not (await bash(shared_box, "pgrep -x yes")).success


async def test_large_input_and_output_flow_at_once(shared_box):
    text = "clause\n" * 500_000
    assert (await shared_box.exec(["cat"], input=text)).stdout == text
    assert (await shared_box.exec(["true"], input=text)).success


async def test_listing_processes_does_not_end_the_output_early(shared_box):
    assert (await bash(shared_box, "cat /proc/*/cmdline; ps auxww; echo end")).stdout.endswith("end\n")


@pytest.mark.parametrize(
    ("words", "cwd", "status", "reason"),
    [
        (["no-such-program"], None, 127, "not found"),
        (["true"], "no-such-folder", 1, "No such file"),
        (["bash", "-c", "#" * 140_000], None, 126, "Argument list too long"),
        (["bash", "-c", "/etc/passwd"], None, 126, "Permission denied"),
        (["bash", "-c", "truncate -s 3G /tmp/big; echo $? >&2; false"], None, 1, "153"),
    ],
    ids=["program", "folder", "length", "permission", "file size"],
)
async def test_a_command_that_cannot_run_fails_as_a_command(shared_box, words, cwd, status, reason):
    result = await shared_box.exec(words, cwd=cwd)
    assert result.returncode == status
    assert reason in result.stderr


async def test_a_nul_in_a_command_is_the_error_that_inspect_shows_the_model(shared_box):
    with pytest.raises(ValueError, match="embedded null byte"):
        await bash(shared_box, "echo \0")


@pytest.mark.parametrize("name", ["fifo", "/dev/zero"])
async def test_special_files_are_refused(shared_box, name):
    await bash(shared_box, "mkfifo fifo")
    for operation in (shared_box.read_file(name), shared_box.write_file(name, "text")):
        with pytest.raises(OSError, match="Not a regular file") as caught:
            await operation
        assert caught.value.errno == errno.EINVAL


@pytest.mark.parametrize(
    "harm",
    [
        "kill -9 -1; kill -9 $$",
        "kill 0",
        "pkill -9 bash",
        "for signal in {1..64}; do kill -$signal 1; done; false",
        "echo 1 all > /proc/1/fd/0",
        "rm -rf /home/user /tmp",
        "python3 -c 'bytearray(b\"x\") * (1 << 30)'",
    ],
)
async def test_self_harm_is_a_failed_command_and_the_container_lives(box, harm, monkeypatch):
    monkeypatch.setattr(container, "MEMORY_BYTES", 128 << 20)
    await box.write_file("/var/tmp/draft", "kept")
    assert not (await bash(box, harm)).success
    assert (await bash(box, "cat /var/tmp/draft")).stdout == "kept"


async def test_a_command_that_stops_every_process_times_out(box):
    with pytest.raises(SandboxTimeoutError):
        await bash(box, "kill -STOP -1", timeout=1)
    assert (await bash(box, "echo alive")).stdout == "alive\n"


async def test_the_container_recovers_when_its_processes_are_used_up(box):
    fill = "import os, time\nwhile True:\n try:\n  os.posix_spawn('/bin/sleep', ['sleep', '200'], {})\n"
    fill += " except OSError:\n  break"
    await box.write_file("memo.txt", "kept")
    assert (await box.exec(["python3", "-c", fill])).success
    result = await bash(box, "cat memo.txt")
    assert result.stdout == "kept"
    assert "those left by earlier commands were killed" in result.stderr


async def test_a_timeout_ends_a_fork_bomb(box, monkeypatch):
    monkeypatch.setattr(container, "PROCESSES", 64)
    with pytest.raises(SandboxTimeoutError):
        await bash(box, "exec 2>/dev/null; f() { f | f & }; f; while :; do :; done", timeout=1)
    assert int((await bash(box, "ps -e -o pid= | wc -l")).stdout) < 10


async def test_a_container_that_dies_is_a_fault_during_a_command_and_after(box, api):
    async def kill_when_begun():
        await until_exists(box, "begun")
        api.kill((await box.container()).name)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(kill_when_begun)
        with pytest.raises(SandboxFault):
            await bash(box, "touch begun; sleep 200")
    for operation in (bash(box, "true"), box.read_file("begun"), box.write_file("memo", "text")):
        with pytest.raises(SandboxFault):
            await operation


async def test_a_frozen_container_is_a_fault_and_not_a_timeout(box, api, monkeypatch):
    async def pause_when_begun():
        await until_exists(box, "begun")
        monkeypatch.setattr(container, "ENGINE_SECONDS", 0.5)
        api.pause((await box.container()).name)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(pause_when_begun)
        with pytest.raises(SandboxFault, match="has not answered"):
            await bash(box, "touch begun; sleep 200", timeout=3)
    monkeypatch.undo()


async def test_a_dropped_connection_is_a_fault_and_not_a_short_output(box, monkeypatch):
    receive = command.Stream.receive

    async def dropping(stream):
        frame = await receive(stream)
        if frame and b"half" in frame[1]:
            stream._socket.shutdown(socket.SHUT_RDWR)  # noqa: SLF001
        return frame

    monkeypatch.setattr(command.Stream, "receive", dropping)
    with pytest.raises(SandboxFault, match="lost the connection"):
        await bash(box, "echo half; sleep 0.3; echo rest")


async def test_commands_run_together_when_the_shared_threads_are_all_taken(shared_box):
    limiter = anyio.to_thread.current_default_thread_limiter()
    threads, limiter.total_tokens = limiter.total_tokens, 1
    meet = "touch /tmp/met-$0; until [ $(ls /tmp/met-* | wc -l) = 6 ]; do sleep 0.1; done"
    try:
        async with limiter, anyio.create_task_group() as tasks:
            for number in range(6):
                tasks.start_soon(lambda n=number: shared_box.exec(["bash", "-c", meet, str(n)], timeout=60))
    finally:
        limiter.total_tokens = threads
    assert (await bash(shared_box, "ls /tmp/met-* | wc -l")).stdout == "6\n"
