"""Detaching a server from the terminal and asking it to stop, which Windows does in its own way."""

import subprocess
import sys
from typing import Any

import psutil

CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
attached = kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
sys.exit(not (attached and kernel.GenerateConsoleCtrlEvent(0, 0)))
"""
"""Presses Ctrl-C in the console of another process. A process has one console, so this needs its
own. Java shuts down cleanly on Ctrl-C, while Ctrl-Break only makes it list its threads."""


def detached() -> dict[str, Any]:
    """Options of `Popen` for a process that outlives the terminal, and does not get its Ctrl-C."""
    if sys.platform == "win32":
        import ctypes

        # A hidden console of its own. Children inherit deafness to Ctrl-C, as in Jupyter's kernel.
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        return {"creationflags": subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def ask_to_stop(process: psutil.Process) -> None:
    """Have a `detached` Java shut down cleanly. On Windows, `terminate` is a kill."""
    if sys.platform == "win32":
        helper = [sys.executable, "-I", "-c", CTRL_C, str(process.pid)]
        if subprocess.run(helper, creationflags=subprocess.CREATE_NO_WINDOW).returncode == 0:
            return
    process.terminate()
