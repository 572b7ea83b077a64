"""Run a command, and write its CPU seconds and peak memory to a file.

A process inherits the peak of its parent, so the parent has to be this small one.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

code = subprocess.call(sys.argv[2:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
Path(sys.argv[1]).write_text(json.dumps({"process_seconds": usage.ru_utime + usage.ru_stime, "peak_mb": peak / 1e6}))
sys.exit(code)
