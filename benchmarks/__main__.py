import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    catch_up,
    commands,
    dice,
    features,
    pages,
    reading,
    requests,
    scanning,
    scenes,
    watching,
    workshop,
)

PARTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (dice, scanning, catch_up, commands, features, scenes, pages, workshop, reading, requests, watching)
}

if unknown := set(sys.argv[1:]).difference(PARTS):
    sys.exit(f"There is no part called {unknown.pop()}. Choose from: {', '.join(PARTS)}")
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
# An installed pbp is compiled, as its peers are.
compileall.compile_dir("pbp", quiet=1)
with tempfile.TemporaryDirectory() as scratch:
    os.environ["PBP_HOME"] = str(Path(scratch) / "home")
    for name in sys.argv[1:] or PARTS:
        print(f"\n### {PARTS[name].__doc__}\n", flush=True)
        PARTS[name].run(Path(scratch))
