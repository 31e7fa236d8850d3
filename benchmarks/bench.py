"""Prints the tables of docs/speed.md. Name parts to run only those: make bench PARTS=placement"""

import contextlib
import os
import platform
import sys
import tempfile

import batches
import commands
import deciding
import endurance
import models
import readers
import replays
import stepping
import studying

PARTS = {
    part.__name__: part
    for part in (
        *(stepping.placement, stepping.dispatch, stepping.large_placement, stepping.scaling),
        *(
            commands.start_up,
            commands.runs,
            commands.sweeps,
            readers.bitbrains,
            readers.readers,
            endurance.endurance,
        ),
        *(models.models, studying.study, replays.replays, batches.batches),
        *(deciding.decisions, deciding.learners, deciding.language_model),
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"error: there is no part {min(unknown)}; there are {', '.join(PARTS)}")
    version = stepping.java().System.getProperty("java.version")
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, Java {version}")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
