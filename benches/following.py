"""Measures a watch that follows a log: its speed, latency, idle time and memory. Linux only.

Usage: python3 benches/following.py PROGRAM [ROWS]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROGRAM = Path(sys.argv[1]).resolve()
QUERY = ["--min", "a1,a2,a3,a4", "--window", "100000", "--output", "out.csv"]
SERVICE = ["--follow", "--checkpoint", "state", "--current", "now.csv"]
HEADER = b"a1,a2,a3,a4\n"


@contextmanager
def watching(flags: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    for name in ("out.csv", "state"):
        Path(name).unlink(missing_ok=True)
    with subprocess.Popen([PROGRAM, "watch", "log.csv", *QUERY, *flags]) as watch:
        try:
            yield watch
        finally:
            watch.kill()


def marker(number: int) -> bytes:
    """A row that enters the skyline, and beats no ordinary row."""
    return b"-%d,2,2,2\n" % (number + 1)


def append(text: bytes) -> None:
    with open("log.csv", "ab") as log:
        log.write(text)


def await_row(row: bytes) -> None:
    while True:
        if os.path.exists("out.csv"):
            with open("out.csv", "rb") as output:
                output.seek(max(0, os.path.getsize("out.csv") - 4096))
                if row in output.read():
                    return
        time.sleep(0.001)


def backlog(million: bytes) -> None:
    Path("log.csv").write_bytes(HEADER + million * 10 + marker(0))
    ways = {
        "neither": [],
        "--follow": ["--follow"],
        " ".join(SERVICE[:1] + SERVICE[1::2]): SERVICE,
    }
    for threads in ("1", "2"):
        best = dict.fromkeys(ways, float("inf"))
        for _ in range(7):
            for way, flags in ways.items():
                start = time.perf_counter()
                with watching([*flags, "--threads", threads]):
                    await_row(marker(0))
                    best[way] = min(best[way], time.perf_counter() - start)
        ratios = ", ".join(
            f"{way} {best[way] / best['neither']:.2f}x" for way in list(ways)[1:]
        )
        print(
            f"backlog, {threads} thread(s): {best['neither']:.2f} s as a whole file; {ratios}"
        )


def processor_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def latency_and_idleness(million: bytes) -> None:
    Path("log.csv").write_bytes(HEADER + million + marker(0))
    with watching(SERVICE) as watch:
        await_row(marker(0))
        delays: dict[str, list[float]] = {
            "a row": [],
            "the first row after a rotation": [],
        }
        for number in range(1, 301):
            time.sleep(random.uniform(0, 0.05))
            rotates = number % 15 == 0
            if rotates:
                os.rename("log.csv", f"log.csv-{20250000 + number}")
            start = time.perf_counter()
            append(marker(number))
            await_row(marker(number))
            list(delays.values())[rotates].append(1000 * (time.perf_counter() - start))
        for row, times in delays.items():
            print(
                f"{row}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
            )
        time.sleep(6)
        before = processor_seconds(watch.pid)
        time.sleep(10)
        print(f"idle: {(processor_seconds(watch.pid) - before) / 10:.2%} of a core")


def memory(million: bytes, millions: int) -> None:
    Path("log.csv").write_bytes(HEADER)
    with watching(SERVICE) as watch:
        for number in range(millions):
            append(million + marker(number))
            await_row(marker(number))
            if number % 5 == 4:
                os.replace("log.csv", "log.csv.1")
                append(HEADER)
            if number + 1 in (millions // 10, millions // 2, millions):
                status = Path(f"/proc/{watch.pid}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0]) / 1000
                state = os.path.getsize("state") / 1e6
                print(
                    f"{number + 1} million rows: peak {peak:.0f} MB, checkpoint {state:.1f} MB"
                )


def main() -> None:
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000_000
    generate = ["gen", "--dist", "indep", "--rows", "1000000", "--dims", "4"]
    million = subprocess.check_output([PROGRAM, *generate]).removeprefix(HEADER)
    for measure in (
        backlog,
        latency_and_idleness,
        lambda it: memory(it, rows // 1_000_000),
    ):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            measure(million)


if __name__ == "__main__":
    main()
