"""The package as a user gets it: from a git URL, as a wheel, and with no checkout at hand."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from rig import ROOT

NOT_SOURCE = (".git", ".venv", ".gradle", ".*_cache", "build", "tests", "data")
AT_HOME = dict(os.environ)  # with the settings of pip and Gradle
WAYS_IN = """
import sys, gymnasium, cloudsim_bridge as cb
assert cb.__file__.startswith(sys.argv[1]), cb.__file__
for name in ("Placement", "PlaceOne", "Dispatch", "Batch"):
    with gymnasium.make(f"CloudSim/{name}-v0") as env:
        env.reset(seed=0)
        env.step(env.action_space.sample())
cb.run(cb.compose(["scenario=lars", "agent=dqn", "scenario.jobs=20"]))
"""


@pytest.mark.slow
def test_each_way_in_works_from_a_wheel_that_is_built_from_a_git_url(start):
    def call(*command, **options):
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr

    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(*NOT_SOURCE))
    git = ("git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "."], ["commit", "-m", "Source"]):
        call(*git, *words)
    pip, site = (sys.executable, "-m", "pip", "--quiet"), Path("site").absolute()
    call(*pip, "wheel", "--no-deps", f"git+{Path('source').absolute().as_uri()}", env=AT_HOME)
    shutil.copy("source/examples/model/src/main/java/org/example/FailingCluster.java", ".")
    shutil.rmtree("source")
    call(*pip, "install", "--no-deps", "--target", site, *Path().glob("*.whl"))

    # Without `site`, Python does not see the checkout that is installed beside the libraries.
    variables = {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    python, env = (sys.executable, "-S"), os.environ | variables
    command = (*python, site / "bin/cloudsim-bridge")
    short = ("agent=first_fit", "scenario.intervals=3")
    call(*python, "-c", WAYS_IN, site, env=env)
    call(*command, "run", "-m", *short, "seed=0,1", "out=o", env=env)
    call(*command, "report", "o", "figures=false", env=env)
    call(*command, "run", "scenario=FailingCluster.java", "agent=as_written", "out=model", env=env)
    call(*command, "view", "model", env=env)
    start(*command, "serve", *short, **variables)
    call("java", "-jar", site / "cloudsim_bridge/simulator.jar", timeout=60)
