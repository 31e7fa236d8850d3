"""What release 0.1.0 wrote, kept in `release_1/`, opens whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from cloudsim_agents.dispatch.lars import dataset
from cloudsim_agents.learning import checkpoint
from cloudsim_agents.placement.neural.networks import A2Drl
from cloudsim_bridge import BridgeError, compose, run, train
from cloudsim_bridge.reports.build import report
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.runs.stored import StoredRun
from rig import results_csv, summaries

PLACEMENT = "scenario.hosts=8", "scenario.intervals=6"


@pytest.fixture(autouse=True)
def stored():
    shutil.copytree(Path(__file__).with_name("release_1"), ".", dirs_exist_ok=True)


def test_its_runs_and_trainings_are_reported_but_never_pooled_with_new_ones():
    run(compose(["agent=first_fit", *PLACEMENT, "seed=2", "out=runs/new"]))
    report(Path("runs"))
    rows = results_csv("runs").filter(agent="first_fit").sort("seeds").rows(named=True)
    assert ["model version 2" in rows[0]["setting"], "model version 1" in rows[1]["setting"]] == [
        True
    ] * 2
    old = [StoredRun.read(Path(f"runs/placement_{seed}")).summary["reward"] for seed in (0, 1)]
    assert (rows[0]["seeds"], rows[1]["mean"]) == (1, pytest.approx(sum(old) / 2))
    assert list(Path("runs/figures").glob("*_learning.pdf"))


def test_its_runs_repeat_where_the_model_is_the_same():
    assert repeat(Path("runs/dispatch")) == ["bridge has changed"]
    with pytest.raises(BridgeError, match="it ran on version 1 of the placement model"):
        repeat(Path("runs/placement_0"))


def test_its_checkpoints_run_and_train_on():
    dispatch = "scenario=lars", "agent=dqn_shared", "scenario.jobs=20"
    assert summaries(*dispatch, "agent.checkpoint=runs/training")[0]["jobs"] == 20
    once = "train.rounds=1", "train.validations=1"
    assert train(compose([*dispatch, *once, "train.start_from=runs/training"]))[1]["samples"]
    pointer = "agent=a2drl_pointer", "agent.checkpoint=pointer", *PLACEMENT
    assert summaries(*pointer, "trace.split=test")[0]["tasks_arrived"]
    with pytest.raises(BridgeError, match="was trained on a part of this trace"):
        summaries(*pointer)


def test_its_dataset_is_fine_tuned_on():
    assert len(dataset.read(Path("lars/dataset/1+1.jsonl"))[0]) == 5
    recipe = "train.dataset=lars", "train.fleets=[[1,1]]", "train.stages=[finetune]", "out=t"
    train(compose(["scenario=lars", "agent=lars", *recipe]))
    assert Path("t/best.safetensors").exists()


def test_its_a2drl_network_computes_what_it_did():
    rows = torch.arange(3 * 146).sin().view(1, 3, 146)
    embedded = checkpoint.load("a2drl.safetensors", A2Drl).encode(rows, np.ones((1, 3), bool))
    assert embedded[0, :, 0].tolist() == pytest.approx([-0.20675, 1.09891, 2.17145], abs=1e-4)
    small = "scenario.hosts=4", "scenario.intervals=6", "agent.checkpoint=a2drl.safetensors"
    assert summaries("agent=a2drl", *small)[0]["tasks_arrived"]


def test_its_adapter_keeps_its_own_prompt():
    """The shipped ablation is the very file of that release."""
    overrides = "scenario=lars", "agent=lars", "agent.checkpoint=shipped:lars_compact"
    assert summaries(*overrides, "scenario.jobs=10")[0]["success_rate"] == 1
