"""The time that each agent takes to decide, and each learner to learn."""

import time

import torch

from cloudsim_agents.dispatch.lars import adapter, prompts
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_bridge import Simulator, compose, evaluate, make_agent, make_problem, train
from cloudsim_bridge.config import choices
from timing import table

_LANGUAGE_MODELS = ("lars", "llm")


def decisions() -> None:
    rows = []
    for name, line in choices("agent").items():
        if name in (*_LANGUAGE_MODELS, "as_written") or line.startswith("Batch"):
            continue
        dispatch = line.startswith("Dispatch")
        small = ["scenario=lars", "scenario.jobs=500"] if dispatch else []
        small += ["scenario.carbon=400"] * (name == "greenest")
        large = (
            [*small, "scenario.vms=1000"]
            if dispatch
            else [*small, "scenario.intervals=12", "scenario.hosts=1000"]
        )
        fixed = name in ("dqn", "dqn_transferred") or (
            "policy" in compose([f"agent={name}"]).agent
            and name not in ("dqn_shared", "a2drl_pointer")
        )
        rows.append(
            (f"`{name}`", _decision_ms(name, small), "" if fixed else _decision_ms(name, large))
        )
    table("One decision, in ms", ("agent", "default size", "1,000 VMs"), rows)


def learners() -> None:
    rows = []
    for name in (
        "a2drl",
        "a2drl_pointer",
        "a3c_r2n2",
        "ddqn",
        "reinforce",
        "dlsf",
        "dqn",
        "dqn_shared",
    ):
        budget = ["train.cpu_minutes=0.25", "train.validations=1", "train.validation_episodes=1"]
        warm = [f"train.start_from=shipped:{name}", f"train.warm_start_share={int(name == 'dlsf')}"]
        task = ["scenario=lars", "scenario.jobs=1000"] if name.startswith("dqn") else warm
        train(compose([f"agent={name}", *budget, *task, "train.rounds=1"]))  # which compiles
        summary = train(compose([f"agent={name}", *budget, *task]))[1]
        rows.append((f"`{name}`", f"{summary['samples'] / summary['cpu_s']:,.0f}"))
    table("Learning, after any warm start", ("agent", "samples per CPU second"), rows)


@torch.no_grad()
def language_model() -> None:
    model, _ = adapter.load("shipped:lars", None, "auto", 200)
    problem = make_problem(compose(["scenario=lars"]))
    with Simulator(problem, OBSERVES, envs=24) as simulator:
        simulator.reset(range(24))
        offers = Offers.each(simulator.step([0] * 24).observation, problem.message)
    asked = [prompts.facts(each) for each in offers]

    def plain(batch: list[prompts.Prompt]) -> None:
        prefix, rest = model.encode(batch[0], prompts.REASONING)
        ids = torch.tensor([[*prefix, *rest]], device=model.device)
        model.network.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=200, do_sample=False
        )

    cases = {
        "a plain `generate` loop with reasoning": (plain, 1, 4),
        "`explain`, 8 environments at once": (model.explain, 8, 8),
        "`fast`, one environment": (model.choose, 1, 24),
        "`fast`, 8 environments at once": (model.choose, 8, 24),
    }
    model.choose(asked[:1])
    seconds = {}
    for name, (answer, batch, count) in cases.items():
        began_s = time.perf_counter()
        for start in range(0, count, batch):
            answer(asked[start : start + batch])
        seconds[name] = (time.perf_counter() - began_s) / count
    first_s = next(iter(seconds.values()))
    rows = [(name, f"{1 / each:.2f}", f"{first_s / each:.1f}×") for name, each in seconds.items()]
    table("`lars` on 11 VMs", ("", "decisions/s", "ratio"), rows)


def _decision_ms(name: str, overrides: list[str]) -> str:
    config = compose([*overrides, f"agent={name}"])
    # The first episodes load and compile, in Python and in the JVM.
    return f"{evaluate(make_problem(config), make_agent(config), [7, 8, 9])[-1]['decision_ms']:.3g}"
