"""What the tests of the `behalf` command share, beside its fixture in conftest.py."""

import signal
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("behalf")


def pick(records, *names):
    return [tuple(record[name] for name in names) for record in records]


def interrupt_when(is_working, *arguments):
    def heed_ctrl_c():  # A job in the background would inherit the signal as ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [PROGRAM, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            while not is_working():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, "behalf: interrupted\n")
        finally:
            process.kill()
