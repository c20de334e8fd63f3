"""Signals, the GIL and forks.

Each test runs in a process of its own. The timeout only turns a hang into a failure.
"""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")

PRELUDE = """
import os, signal, threading, numpy as np, skyline
def sphere(rows, columns):
    points = np.abs(np.random.default_rng(1).normal(size=(rows, columns)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
def is_interrupted(call):
    # The timer's thread can run only if the call has released the GIL.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
"""


def run(script):
    subprocess.run([sys.executable, "-c", PRELUDE + script], check=True, timeout=120)


def test_ctrl_c_returns_while_the_work_is_still_going_on():
    run("""
points = sphere(150, 12)
assert is_interrupted(lambda: skyline.hypervolume(points, reference=1.1))
assert any(thread.name == "skyline" for thread in threading.enumerate())
""")


def test_an_interrupted_push_changes_nothing():
    run("""
live, points = skyline.Stream(threads=1), sphere(2_000_000, 5)
live.push(points[:3])
assert is_interrupted(lambda: live.push(points))
assert np.array_equal(live.front(), points[:3])
assert live.push(points[3:4])["_row"].tolist() == [4]
""")


def test_threads_work_after_a_fork():
    run("""
points = sphere(60_000, 5)
live = skyline.Stream(threads=2)
def work(start):
    live.push(points[start : start + 20_000])
    return skyline.mask(points, threads=2).all() and len(live) == start + 20_000
assert work(0) and work(20_000)
if os.fork() == 0:
    os._exit(0 if work(40_000) else 1)
assert os.wait()[1] == 0
""")
