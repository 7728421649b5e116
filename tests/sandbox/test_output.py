import pytest

from lab_bench.sandbox.output import Output


@pytest.mark.parametrize("step", range(1, 24))
def test_the_report_is_found_wherever_the_frames_split(step):
    data = b"a \x1e memo token\x1etoken\x1e137late"
    output = Output("token", 100)
    after = b"".join(output.feed(data[start : start + step]) for start in range(0, len(data), step))
    assert (output.content(), output.status, after) == (b"a \x1e memo token", 137, b"late")


@pytest.mark.parametrize("report", [b"", b"\x1etoken\x1e000"])
@pytest.mark.parametrize("size", [99, 100, 101, 199, 201, 5000])
def test_output_is_whole_up_to_the_limit_and_marked_past_it(size, report):
    data = bytes(65 + number % 26 for number in range(size))
    output = Output("token", 100)
    for start in range(0, size, 7):
        output.feed(data[start : start + 7])
    output.feed(report)
    cut = data[:50] + f"\n[... {size - 100:,} bytes of output left out ...]\n".encode() + data[-50:]
    assert output.overflowed == (size > 100)
    assert output.content() == (cut if size > 100 else data)
