"""Runs a command on given cores and writes what it cost. Usage: REPORT CORES COMMAND...

Linux starts a child's peak memory at its parent's, so the parent has to be this small process.
"""

import json
import os
import sys
import time
from pathlib import Path


def main(report: str, cores: str, *command: str) -> int:
    os.sched_setaffinity(0, json.loads(cores))
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    cost = {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss * 1024 / 1e6,
    }
    Path(report).write_text(json.dumps(cost))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
