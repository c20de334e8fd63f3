"""Signals, the GIL and forks.

Each test runs in a process of its own. The timeout only turns a hang into a failure.
"""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")

PRELUDE = """
import _thread, os, signal, sys, threading, time, numpy as np, skyline
def sphere(rows, columns):
    points = np.abs(np.random.default_rng(1).normal(size=(rows, columns)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
def is_interrupted(call):
    try:
        call()
    except KeyboardInterrupt:
        return True
def once_during(name, act):
    # No thread is made to give up the GIL, so the watcher sees a Rust method under way only if that releases it.
    sys.setswitchinterval(1000)
    under_way = []
    def note(_, event, function):
        if event.startswith("c_") and type(function.__self__).__module__ == "skyline._core":
            under_way[:] = [function.__name__] * (event == "c_call")
    def watch():
        while name not in under_way:
            time.sleep(0.001)
        act()
    threading.Thread(target=watch, daemon=True).start()
    sys.setprofile(note)
"""


def run(script):
    subprocess.run([sys.executable, "-c", PRELUDE + script], check=True, timeout=120)


def test_ctrl_c_returns_while_the_work_is_still_going_on():
    run("""
points = sphere(100_000, 3)
# The worker presses the key as it begins, and never goes on.
threading.setprofile(lambda *_: os.kill(os.getpid(), signal.SIGINT) or threading.Event().wait())
assert is_interrupted(lambda: skyline.hypervolume(points, reference=1.1))
assert any(thread.name == "skyline" for thread in threading.enumerate())
""")


def test_an_interrupted_push_changes_nothing():
    run("""
points = sphere(300_000, 2)
once_during("take", _thread.interrupt_main)
while True:
    live = skyline.Stream(threads=1)
    note = sys.getprofile()
    sys.setprofile(None)
    live.push(points[:3])
    sys.setprofile(note)
    if is_interrupted(lambda: live.push(points)):
        break
assert np.array_equal(live.front(), points[:3])
assert live.push(points[3:4])["_row"].tolist() == [4]
""")


def test_other_threads_run_during_a_search():
    run("""
points, has_run = sphere(5000, 4), threading.Event()
once_during("mask", has_run.set)
while not has_run.is_set():
    skyline.mask(points, threads=1)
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
