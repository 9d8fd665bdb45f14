"""Sample homes of agent runtimes: a folder with `sample/`, `expected.json` and `mtimes.json`."""

import json
import os
import shutil
from datetime import datetime
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def copy_sample(sample, home):
    """Copies a sample (a name under tests/samples, or a folder) to `home`, and returns `home`.

    Git keeps no file times, so they are set from mtimes.json. Never read a sample in place:
    opening a SQLite database can create files beside it.
    """
    folder, home = SAMPLES / sample, Path(home)
    shutil.copytree(folder / "sample", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for directory, _, _ in os.walk(home):
        os.chmod(directory, 0o700)  # the original may be read-only
    times = folder / "mtimes.json"
    for name, written in json.loads(times.read_text()).items() if times.exists() else ():
        moment = datetime.fromisoformat(written).timestamp()
        os.utime(home / name, (moment, moment))
    return home


def expected(sample):
    return json.loads((SAMPLES / sample / "expected.json").read_text())
