"""An interrupt waits for any import to end, because a module that is left half made stays broken."""

import os
import threading
from traceback import walk_stack
from types import FrameType

RETRY_SECONDS = 0.05


def interrupt_between_imports(number: int, frame: FrameType | None) -> None:
    """A handler for SIGINT."""
    if not any(step.f_code.co_filename.startswith("<frozen importlib") for step, _ in walk_stack(frame)):
        raise KeyboardInterrupt
    threading.Timer(RETRY_SECONDS, os.kill, (os.getpid(), number)).start()
