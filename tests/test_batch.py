"""Batches and workflows: the simulator, its bound, and the agents."""

import dataclasses
import itertools
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_agents.batch.rules import RULES
from cloudsim_agents.batch.score import Scorer
from cloudsim_bridge import BridgeError, Simulator, compose, run
from rig import ROOT, Logged, cli, mean, problem, real_trace, summaries, write

SEES = ("tasks", "edges", "run_s", "vms")
WEIGHTS = ("reward.cost=900", "reward.energy=300", "reward.lateness=0.5")


def random_case(rng, tasks, vms):
    """A problem with unrelated run times, releases and deadlines, and its workload."""
    pairs = np.array(
        [p for p in itertools.combinations(range(tasks), 2) if rng.random() < 0.35], np.int32
    )
    parent, child = rng.permutation(tasks).astype(np.int32)[pairs.reshape(-1, 2).astype(int)].T
    workload = {
        "length": np.ones(tasks),
        "release_s": rng.choice([0, 0, 7.5], tasks),
        "deadline_s": rng.choice([np.inf, 15], tasks),
        "slowdown": np.ones(tasks),
        "run_s": rng.uniform(0.1, 10, tasks * vms) * np.repeat(rng.random(tasks) > 0.1, vms),
        "parent": parent,
        "child": child,
        "data_mb": rng.uniform(0, 100, len(parent)),
    }
    sizes = (f"scenario.tasks={tasks}", f"scenario.vm_mips={[1000 + n for n in range(vms)]}")
    base = problem("scenario=workflow", *sizes, f"scenario.layers.max_parents={tasks}", *WEIGHTS)
    return dataclasses.replace(base, draw=lambda rng: workload), workload


def finishes(workload, vms, ranks):
    """Worked out with no simulator."""
    run_s = workload["run_s"].reshape(len(vms), -1) * workload["slowdown"][:, None]
    edges = list(zip(workload["parent"], workload["child"], workload["data_mb"] / 20, strict=True))
    done, free_s = {}, np.zeros(run_s.shape[1])
    while len(done) < len(vms):
        blocked = {child for parent, child, _ in edges if parent not in done}
        task = min(set(range(len(vms))) - blocked - set(done), key=lambda t: (ranks[t], t))
        data_s = [done[p] + s * (vms[p] != vms[c]) for p, c, s in edges if c == task]
        start_s = max([free_s[vms[task]], workload["release_s"][task], *data_s])
        done[task] = free_s[vms[task]] = start_s + run_s[task, vms[task]]
    return np.array([done[task] for task in range(len(vms))])


@given(st.integers(0, 999), st.booleans())
def test_finish_times_and_scores_agree_with_a_separate_calculation(seed, is_exact):
    rng = np.random.default_rng(seed)
    base, workload = random_case(rng, 14, 3)
    workload["slowdown"] = np.ones(14) if is_exact else rng.uniform(0.5, 2, 14)
    vms, ranks = rng.integers(3, size=14), rng.integers(6, size=14)
    with Logged(base, SEES, "schedule") as simulator:
        seen = {name: each[0] for name, each in simulator.reset([0]).observation.items()}
        outcome = simulator.step_one(schedule := np.column_stack([vms, ranks]))
    expected_s = finishes(workload, vms, ranks)
    np.testing.assert_allclose(simulator.log("tasks")["finish_s"], expected_s, rtol=1e-9)
    if is_exact:
        score = Scorer(base.message)
        assert score(seen, [schedule])[0] == approx(outcome.rewards[0], rel=1e-9)
        assert score(seen, [vms])[0] == score(seen, [np.column_stack([vms, 0 * ranks])])[0]


@given(st.integers(0, 999))
def test_the_bound_never_exceeds_an_exhaustive_search(seed):
    base, workload = random_case(np.random.default_rng(seed), 4, 2)
    schedules = itertools.product(
        itertools.product(range(2), repeat=4), itertools.permutations(range(4))
    )
    least_s = min(finishes(workload, *each).max() for each in schedules)
    with Simulator(base, (), "vms") as simulator:
        simulator.reset([0])
        bound_s = simulator.step_one([0] * 4).summaries[0]["makespan_bound_s"]
    assert 0.6 * least_s <= bound_s <= least_s * (1 + 1e-12)


def test_a_bags_totals_and_its_score():
    lengths = write("l.txt", "1000\n6000\n2000\n")
    fleet = [
        "scenario.vm_mips=[500,1000]",
        "scenario.vm_price_per_h=[36,72]",
        "scenario.vm_busy_w=100",
    ]
    base = problem("scenario=batch", "trace=table", f"trace.path={lengths}", *fleet, *WEIGHTS)
    with Simulator(base, SEES, "vms") as simulator:
        seen = {name: each[0] for name, each in simulator.reset([0]).observation.items()}
        summary = simulator.step_one([0, 1, 1]).summaries[0]
    names = ("makespan_s", "makespan_bound_s", "cost", "energy_kwh", "imbalance", "mean_response_s")
    assert [summary[n] for n in names] == approx([8, 6, 0.18, 1180 / 3.6e6, 1.2, 16 / 3])
    assert Scorer(base.message)(seen, [[0, 1, 1]])[0] == approx(summary["reward"])
    for wrong in ([[0, 1, 2]], [[0, -1, 1]], [[0, 0.5, 1]], [0, 1, 1]):
        with pytest.raises(BridgeError, match="candidate"):
            Scorer(base.message)(seen, wrong)


def test_an_agent_may_decide_for_the_ready_tasks_as_they_come():
    base, workload = random_case(np.random.default_rng(3), 14, 3)
    with Logged(base, SEES, "vms") as simulator:
        outcome, steps = simulator.reset([0]), 0
        while not outcome.summaries:
            ready = outcome.observation["tasks"][0]["ready"] == 1
            outcome = simulator.step_one(np.where(ready, np.arange(14) % 3, -1))
            steps += 1
    log = simulator.log("tasks")
    assert steps > 2 and (log["start_s"] >= log["release_s"]).all()
    assert (log["start_s"][workload["child"]] >= log["finish_s"][workload["parent"]]).all()


def test_holding_every_task_back_is_refused():
    with Simulator(problem("scenario=batch", "scenario.tasks=3"), (), "vms") as simulator:
        simulator.reset([0])
        with pytest.raises(BridgeError, match="gives no ready task a VM"):
            simulator.step_one([-1] * 3)


def test_masks_and_agents_keep_to_the_vms_that_a_table_allows():
    table = write("t.csv", "task,a,b,c\nx,1,,\ny,,5,2\nz,,3,\n")
    overrides = ["scenario=batch", "trace=runtimes", f"trace.path={table}"]
    with gymnasium.make("CloudSim/Batch-v0", overrides=overrides, render_mode="rgb_array") as env:
        assert env.reset(seed=0)[1]["action_mask"].tolist() == [True, False, False]
        with pytest.raises(BridgeError, match="task 0 has no run time on VM 1"):
            env.step(1)
        assert env.render().ndim == 3
    assert {mean("makespan_s", *overrides, f"agent={name}") for name in RULES} == {3, 8}
    assert mean("makespan_s", *overrides, "agent=ga", "agent.evaluations=50") == 3


def heft_example():
    """Topcuoglu et al. (2002), Figure 3."""
    times = "14 16 9,13 19 18,11 13 19,13 8 17,12 13 10,13 16 9,7 15 11,5 11 14,18 12 20,21 7 16"
    rows = [f"{n},{row.replace(' ', ',')}\n" for n, row in enumerate(times.split(","), 1)]
    edges = {2: {1: 18}, 3: {1: 12}, 4: {1: 9}, 5: {1: 11}, 6: {1: 14}, 7: {3: 23}}
    edges |= {8: {2: 19, 4: 27, 6: 15}, 9: {2: 16, 4: 23, 5: 13}, 10: {7: 17, 8: 11, 9: 13}}
    text = ""
    for task in range(1, 11):
        uses = [(f"{p}-{task}", "input", mb) for p, mb in edges.get(task, {}).items()]
        uses += [(f"{task}-{child}", "output", 0) for child in edges if task in edges[child]]
        files = "".join(
            f'<uses file="{f}" link="{link}" size="{mb}000000"/>' for f, link, mb in uses
        )
        parents = "".join(f'<parent ref="{p}"/>' for p in edges.get(task, ()))
        text += f'<job id="{task}" runtime="1">{files}</job><child ref="{task}">{parents}</child>'
    paths = (
        write("w.xml", f"<adag>{text}</adag>"),
        write("t.csv", "task,P1,P2,P3\n" + "".join(rows)),
    )
    trace = ["trace=workflow", f"trace.path={paths[0]}", f"trace.runtimes={paths[1]}"]
    return ["scenario=workflow", "scenario.bandwidth_mbps=8", *trace]


def test_the_example_of_the_heft_paper():
    found = [mean("makespan_s", *heft_example(), f"agent={n}") for n in ("heft", "cpop", "search")]
    assert found == [80, 86, 73]


@pytest.mark.parametrize(
    ("tasks", "expected_s"),
    [
        (100, [2070, 493.12, 563.29, 379.33, 375.26]),
        (1000, [16011, 3742, 3858.43, 3604.75, 3601.72]),
    ],
)
def test_the_rules_give_the_known_makespans_on_gocj(tasks, expected_s):
    trace = [f"trace.path={real_trace('gocj.tar.xz')}", f"trace.member=GoCJ_Dataset_{tasks}.txt"]
    agents = ("round_robin", "earliest_finish", "min_min", "max_min")
    found = [summaries("scenario=batch", "trace=table", *trace, f"agent={n}")[0] for n in agents]
    found_s = [*(each["makespan_s"] for each in found), found[0]["makespan_bound_s"]]
    assert found_s == approx(expected_s, abs=0.0051)


def test_the_three_choices_of_urgency_differ_as_their_definitions_say():
    table = write("t.csv", "task,a,b\nx,1,2\ny,2,9\nz,4,5\n")
    for agent, first in [("min_min", 0), ("sufferage", 1), ("max_min", 2)]:
        folder, _ = run(
            compose(["scenario=batch", "trace=runtimes", f"trace.path={table}", f"agent={agent}"])
        )
        assert f"\n{first},0,0.0,0.0," in (folder / "tasks.csv").read_text()


@pytest.mark.parametrize("scenario", ["batch", "workflow"])
def test_search_beats_every_rule_and_answers_to_the_weights(scenario):
    base, quick = (
        [f"scenario={scenario}", "scenario.tasks=80"],
        ["agent=search", "agent.effort=0.1"],
    )
    (found,), (thrifty,) = summaries(*base, *quick), summaries(*base, *quick, "reward.cost=9000")
    rules_s = [mean("makespan_s", *base, f"agent={name}") for name in RULES]
    assert found["makespan_bound_s"] <= found["makespan_s"] < min(rules_s)
    assert thrifty["cost"] < 0.95 * found["cost"]


def test_the_metaheuristics_improve_on_their_start_and_a_report_shows_it():
    base = ["scenario=batch", "agent.evaluations=500", "agent.seeded=false"]
    for agent, tasks, seed in itertools.product(["ga", "pso"], [30, 60], [0, 1]):
        name = f"o/{agent}{tasks}{seed}"
        run(
            compose(
                [*base, f"agent={agent}", f"scenario.tasks={tasks}", f"seed={seed}", f"out={name}"]
            )
        )
        curve = np.loadtxt(f"{name}/convergence.csv", delimiter=",", skiprows=1)
        assert curve[-1, 0] == 500 and curve[-1, 1] > curve[0, 1]
    for command in (["report", "o"], ["view", "o/ga300"]):
        assert (done := cli(*command)).returncode == 0, done.stderr
    names = " ".join(path.name for path in Path("o/figures").iterdir())
    assert all(each in names for each in ("gantt", "convergence", "makespan_gap_by_scenario"))


@pytest.mark.parametrize("example", ["climbing", "scipy"])
def test_the_examples_beat_round_robin(example):
    base = ["scenario=batch", "scenario.tasks=40"]
    own_s = mean("makespan_s", *base, f"agent={ROOT}/examples/batch_{example}.py")
    assert own_s < 0.7 * mean("makespan_s", *base, "agent=round_robin")
