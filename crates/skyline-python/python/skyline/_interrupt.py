"""Lets Ctrl-C end a call that spends long in Rust."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

#: Work on fewer values than this ends sooner than anyone can press a key.
LONG_FROM = 200_000


def interruptibly(work: Callable[[Callable[[], bool]], T]) -> T:
    """Run `work` on another thread, so that Ctrl-C can end the wait.

    Python handles signals only on its main thread, and only between calls. So the main thread waits
    while another works. `work` is given a function that says whether its answer is still wanted.
    """
    if threading.current_thread() is not threading.main_thread():
        return work(lambda: True)
    answer: Future[T] = Future()
    unwanted = threading.Event()

    def run() -> None:
        try:
            answer.set_result(work(lambda: not unwanted.is_set()))
        except BaseException as error:  # noqa: BLE001 - the caller raises it.
            answer.set_exception(error)

    worker = threading.Thread(target=run, name="skyline", daemon=True)
    try:
        worker.start()
        # On Windows, a wait with no limit cannot be interrupted.
        while worker.is_alive():
            worker.join(0.1)
        return answer.result()
    finally:
        unwanted.set()
