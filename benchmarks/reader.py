"""Measure `lab-bench read` as whole processes, on Linux.

usage: python benchmarks/reader.py CONTRACT.docx [--compare FOLDER]

speed     against pandoc on the contract
growth    time and memory on the contract's body repeated ten times
limits    a file past each limit, under a 1 GB memory cap
compare   the words of each docx and xlsx under FOLDER against LibreOffice's text of it

Each time is the best of several runs taken in turn, since other work may share the processor.
Exits with 1 if a target is missed.
"""

import argparse
import io
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

import pypdfium2

from lab_bench.documents import limits, read_document

READ = [str(Path(sys.executable).with_name("lab-bench")), "read"]
REPEATS = 5
PEAK_MEMORY = (
    "import pathlib, sys; from lab_bench.documents import read_document; "
    "read_document(pathlib.Path(sys.argv[1]).read_bytes(), sys.argv[1]); "
    "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
)


def best_times(*commands):
    def seconds(command):
        started = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    rounds = [[seconds(command) for command in commands] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def speed_and_growth(contract, scratch):
    with zipfile.ZipFile(contract) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    xml = parts["word/document.xml"]
    start, end = xml.index(b"<w:body>") + len(b"<w:body>"), xml.rindex(b"<w:sectPr")
    large = scratch / "large.docx"
    large.write_bytes(zipped(parts | {"word/document.xml": xml[:start] + xml[start:end] * 10 + xml[end:]}))

    pandoc = ["pandoc", "--to=plain", "--wrap=none", contract]
    theirs, ours, ours_large = best_times(pandoc, [*READ, contract], [*READ, large])
    # Measured in one process, as the command's own peak would leave out its worker's.
    memory, memory_large = (
        int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, path])) / 1024
        for path in (contract, large)
    )
    print(f"speed: {theirs / ours:.1f} times pandoc's ({ours:.2f} s against {theirs:.2f} s)")
    print(f"time at ten times the size: {ours_large / ours:.1f} times ({ours_large:.2f} s)")
    print(
        f"memory at ten times the size: {memory_large / memory:.1f} times ({memory:.0f} to {memory_large:.0f} MB)"
    )
    return theirs / ours >= 3 and ours_large / ours <= 10 and memory_large / memory <= 10


def oversized():
    def docx(body, **parts):
        namespace = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        xml = b'<document xmlns="%s"><body>%s</body></document>' % (namespace, body)
        return zipped({"word/document.xml": xml, **parts})

    yield "file-size.pdf", bytes(limits.FILE_BYTES + 1)
    yield "text-size.txt", b"x" * (limits.TEXT_BYTES + 1)
    yield "lines.csv", b"x\n" * (limits.BLOCKS + 1)
    yield "unpacked-size.docx", docx(b"", picture=bytes(limits.UNPACKED_BYTES))
    yield "xml-size.docx", docx(b" " * limits.XML_BYTES)
    yield "tags.docx", docx(b"<p/>" * limits.XML_TAGS)
    yield "paragraphs.docx", docx(b"<p><r><t>x</t></r></p>" * (limits.BLOCKS + 1))
    yield "characters.docx", docx(b"<p><r><t>%s</t></r></p>" % (b"x" * 1_000_000) * 31)
    yield "one-run.docx", docx(b"<p><r><t>%s</t></r></p>" % (b"x" * 11_000_000))
    yield "parts.docx", docx(b"", **{str(n): b"" for n in range(limits.PARTS)})
    yield "nesting.docx", docx(b"<sdt>" * 100_000 + b"</sdt>" * 100_000)
    yield "nesting.html", b"<div>" * 100_000
    yield "nesting.eml", b"Content-Type: message/rfc822\n\n" * 5_000
    part = b"--b\nContent-Type: text/plain\n\nx\n"
    yield "parts.eml", b"Content-Type: multipart/mixed; boundary=b\n\n" + part * (limits.PARTS + 1)
    pdf = pypdfium2.PdfDocument.new()
    for _ in range(limits.PAGES + 1):
        pdf.new_page(10, 10).close()
    pdf.save(packed := io.BytesIO())
    yield "pages.pdf", packed.getvalue()


def refusals(scratch):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    met = True
    for name, data in oversized():
        (scratch / name).write_bytes(data)
        times = []
        for _ in range(3):
            started = time.perf_counter()
            run = subprocess.run([*READ, scratch / name], capture_output=True, text=True, preexec_fn=cap)
            times.append(time.perf_counter() - started)
        refused = run.returncode == 2 and "past the limit" in run.stderr
        print(f"{name}: {'refused' if refused else 'NOT REFUSED'} in {min(times):.2f} s")
        met &= refused and min(times) <= 2
    return met


def comparison(folder, scratch):
    def words(text):
        return Counter(re.findall(r"\w+", text.casefold()))

    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    total, lost = 0, Counter()
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".docx", ".xlsx"))
    for number, path in enumerate(paths):
        target = scratch / f"text-{number}"
        export = every_sheet if path.suffix == ".xlsx" else "txt:Text (encoded):UTF8"
        profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", export, "--outdir", target, path]
        subprocess.run(command, capture_output=True, check=True)
        if not target.exists():
            sys.exit(f"{path}: LibreOffice wrote no text. The comparison needs both Writer and Calc.")
        theirs = words(" ".join(file.read_text(encoding="utf-8-sig") for file in target.iterdir()))
        missing = theirs - words(read_document(path.read_bytes(), path.name, "markup").text)
        if missing:
            print(f"{path.name} lacks {dict(missing)}")
        total, lost = total + theirs.total(), lost + missing
    print(f"against LibreOffice: {lost.total()} of {total:,} words lost in {len(paths)} files")
    return not lost


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("contract", type=Path)
    parser.add_argument("--compare", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        results = [speed_and_growth(arguments.contract, Path(name)), refusals(Path(name))]
        if arguments.compare:
            results.append(comparison(arguments.compare, Path(name)))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
