"""A user's own CloudSim Plus model, attached."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
import psutil
import pytest

from cloudsim_bridge import BridgeError, Simulator, compose, run
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.wire import jvm
from rig import COMMAND, ROOT, agent_file, cli, gone, problem, results_csv, simulated, until, write
from rig import summaries as evaluated

EXAMPLE = ROOT / "examples/model"
CLUSTER = f"scenario={EXAMPLE}/src/main/java/org/example/FailingCluster.java"
PACKAGES = (
    "brokers cloudlets core datacenters hosts power.models resources schedulers.cloudlet vms "
    "utilizationmodels"
)
# Two hosts of four cores, VMs of 1,000 and 2,000 MIPS, and four cloudlets of 10,000 MI.
MODEL = """
public class Model {
  static int runs;
  public static void main(String[] args) throws Exception {
    org.cloudsimplus.util.Log.setLevel(ch.qos.logback.classic.Level.OFF);
    var simulation = new CloudSimPlus(0.001);
    var hosts = new ArrayList<Host>();
    for (int i = 0; i < 2; i++) {
      var cores = new ArrayList<Pe>();
      for (int j = 0; j < 4; j++) cores.add(new PeSimple(2000));
      hosts.add(new HostSimple(8000, 10000, 100000, cores));
      POWER;
    }
    new DatacenterSimple(simulation, hosts).setSchedulingInterval(1);
    var broker = new DatacenterBrokerSimple(simulation);
    for (int mips : new int[] {1000, 2000}) {
      var vm = new VmSimple(mips, 1).setCloudletScheduler(new CloudletSchedulerSpaceShared());
      broker.submitVm(vm);
    }
    for (int i = 0; i < 4; i++) broker.submitCloudlet(new CloudletSimple(10000, 1));
    ATTACH;
    simulation.start();
    AFTER;
  }
}
"""


@pytest.fixture(autouse=True)
def one_cache(own_folders, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CLOUDSIM_BRIDGE_CACHE", str(tmp_path_factory.getbasetemp() / "classes"))


def model(
    attach="Bridge.attach(simulation)",
    after="",
    power="hosts.get(i).setPowerModel(new PowerModelHostSimple(180, 100))",
):
    imports = "".join(f"import org.cloudsimplus.{name}.*;" for name in PACKAGES.split())
    body = MODEL.replace("POWER", power).replace("ATTACH", attach).replace("AFTER", after)
    write("Model.java", f"import java.util.*; import org.cloudsimbridge.*; {imports}{body}")
    return "scenario=Model.java"


def test_a_batch_agent_maps_all_waiting_cloudlets_at_once():
    (summary,) = evaluated(model(), "agent=max_min")
    assert (summary["decisions"], summary["cloudlets_finished"]) == (1, 4)
    assert summary["makespan_s"] == pytest.approx(15, abs=0.5)  # as written, it is 20


def children():
    return [each for each in psutil.Process().children(True) if "Runner" in str(each.cmdline())]


def test_as_written_gives_the_unbridged_finish_times_and_the_closed_form_energy():
    show = "broker.getCloudletFinishedList().forEach(c -> System.out.println(c.getFinishTime()))"
    model(attach="", after=show)
    stock = jvm.joined(sorted(jvm.JARS.glob("*.jar")))
    alone = subprocess.check_output([jvm.find_java(), "-cp", stock, "Model.java"], text=True)
    path, summary = run(compose([model(after=show), "out=o"]))
    cloudlets = pl.read_csv(path / "cloudlets.csv")
    assert sorted(cloudlets["finish_s"]) == sorted(map(float, alone.split()))
    assert (path / "output.log").read_text() == alone
    assert (summary["cloudlets_finished"], summary["decisions"]) == (4, 0)
    # The hosts idle at 100 W, and 40,000 MI cost 80 W for each 8,000 MIPS.
    expected_j = 2 * 100 * summary["makespan_s"] + 80 * 40_000 / 8000
    assert summary["energy_kwh"] * 3.6e6 == pytest.approx(expected_j, rel=0.01)


def test_a_dispatch_agent_decides_and_sees_the_columns_of_the_built_in_environment():
    with Simulator(problem("scenario=lars"), ["job", "vms"]) as simulator:
        columns = {name: spec.columns for name, spec in simulator.observations.items()}
    with Simulator(problem(model()), ["job", "vms"], "vm") as simulator:
        assert {name: spec.columns for name, spec in simulator.observations.items()} == columns
        outcome = simulator.reset([0])
        for queued in range(4):
            assert list(outcome.observation["vms"][0]["wait_s"]) == pytest.approx([10 * queued, 0])
            outcome = simulator.step_one(0)
    assert outcome.summaries[0]["makespan_s"] == pytest.approx(40, rel=0.02)


def test_a_placement_agent_places_and_migrates():
    tables = ["vms", "hosts"]
    with Simulator(problem(), tables, "hosts") as simulator:
        columns = [simulator.observations[name].columns for name in tables]
    with Simulator(problem(model(), "scenario.interval_s=3"), tables, "hosts") as simulator:
        assert [simulator.observations[name].columns for name in tables] == columns
        simulator.reset([0])
        outcome = simulator.step_one(np.full(100, 1))
        assert list(outcome.observation["hosts"][0]["vms"]) == [0, 2]
        outcome = simulator.step_one([0] + [-1] * 99)
        while not outcome.summaries:
            homes = outcome.observation["vms"][0]["host"]
            outcome = simulator.step_one(np.full(100, -1))
    assert homes[0] == 0
    summary = outcome.summaries[0]
    assert (summary["migrations"], summary["vms_lost"], summary["cloudlets_finished"]) == (1, 0, 4)


@pytest.mark.parametrize("agent", ["lr_mmt", "planner", "a2drl_pointer", "dqn_shared", "random"])
def test_the_shipped_agents_work_unchanged(agent):
    overrides = model(), f"agent={agent}", "scenario.interval_s=4", "scenario.deadline_s=30"
    (summary,) = evaluated(*overrides)
    assert summary["decisions"] > 0 and summary["cloudlets_finished"] == 4
    assert summary["refusals"] == summary["vms_lost"] == 0


@pytest.mark.parametrize(
    ("agent", "lack"), [("planner", "power model"), ("cheapest_on_time", "scenario.deadline_s")]
)
def test_an_agent_says_what_the_model_lacks(agent, lack):
    with pytest.raises(BridgeError, match=f"the model lacks.*{lack}"):
        evaluated(model(power=""), f"agent={agent}")


def test_a_model_adds_observations_metrics_a_reward_and_a_question():
    own = """runs++; var total = new double[1];
        var more = Bridge.attach(simulation).observe("seed", Bridge::seed).metric("runs", ()->runs)
            .reward(() -> total[0]).question("more", 5);
        for (int i = 0; i < 2; i++) total[0] += more.ask(1)"""
    env = gymnasium.make("CloudSim/Model-v0", overrides=[model(own)])
    for seed in (7, 8):
        assert list(env.reset(seed=seed)[0]) == [0, seed]
        assert env.step(4)[1:3] == (4, False)
        _, reward, ended, _, info = env.step(2)
        assert (reward, ended, info["summary"]["reward"]) == (2, True, 6)
        assert info["summary"]["runs"] == 1, "a static field has outlived its episode"
    env.close()
    assert evaluated(model(own))[0]["reward"] == 2
    assert children() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"after": "hosts.get(9)"}, r"failed at Model.java, line \d+: IndexOutOfBounds"),
        ({"after": "System.exit(0)"}, r"called System.exit at Model.java, line \d+"),
        ({"after": "Runtime.getRuntime().halt(3)"}, "simulator"),
        ({"after": "missing()"}, r"Model.java, line \d+ does not compile.*missing"),
        ({"attach": ""}, "never called Bridge.attach"),
        ({"attach": 'Bridge.attach(simulation).observe("x", () -> 0.0 / 0)'}, "x is NaN"),
    ],
)
def test_a_fault_of_the_model_ends_in_one_line_and_leaves_no_process(change, message):
    with pytest.raises(BridgeError, match=message) as raised:
        run(compose([model(**change), agent_file("return 0"), "out=o"]))
    assert "\n" not in str(raised.value)
    assert children() == [] and not Path("o/summary.json").exists()


def test_an_impossible_choice_is_named():
    wide = "broker.submitVm(new VmSimple(1000, 2)); broker.submitCloudlet(new CloudletSimple(9, 2))"
    with pytest.raises(BridgeError, match="chose VM 0 for cloudlet 4, but it has too few cores"):
        evaluated(model(f"{wide}; Bridge.attach(simulation)"), agent_file("return 0"))
    assert children() == []


@pytest.mark.parametrize("victim", ["python", "java"])
def test_the_death_of_either_side_ends_the_other(victim):
    agent = agent_file("open('asked', 'w'); time.sleep(100)")
    with subprocess.Popen([COMMAND, "run", model(), agent], stderr=subprocess.PIPE) as process:
        until(Path("asked").exists)
        (java,) = psutil.Process(process.pid).children()
        os.kill(java.pid if victim == "java" else process.pid, signal.SIGKILL)
        said = process.communicate(timeout=20)[1].decode()
    until(lambda: gone(java))
    assert victim == "python" or (said.startswith("error:") and said.count("\n") == 1)


@pytest.mark.slow
def test_an_edit_or_a_changed_file_is_a_new_result_and_repeat_sees_it():
    read = 'java.nio.file.Files.readString(java.nio.file.Path.of("n.txt"))'
    attach = f'var n = {read}; Bridge.attach(simulation).metric("n", () -> Double.valueOf(n))'
    write("n.txt", "1")
    sweep = "run", "-m", model(attach), "seed=0", "out=o"
    assert "(0 before)" in cli(*sweep).stdout
    assert "(1 before)" in cli(*sweep).stdout
    (first,) = (each.parent for each in Path("o").rglob("summary.json"))
    assert repeat(first) == []
    write("n.txt", "2")
    assert "(0 before)" in cli(*sweep).stdout
    model(attach, after="runs++")
    assert "(0 before)" in cli(*sweep).stdout


@pytest.mark.slow
def test_a_python_agent_improves_the_example_in_a_sweep_and_its_report():
    agents = f"agent=as_written,{EXAMPLE}/wary.py"
    done = cli("run", "-m", CLUSTER, agents, "seed=0,1,2", "out=o")
    assert done.returncode == 0, done.stderr
    assert cli("report", "o", "figures=false").returncode == 0
    means = dict(results_csv("o", "mean_response_s").select("agent", "mean").iter_rows())
    assert means["wary"] < 0.7 * means["as_written"]
    assert results_csv("o", "host_faults")["mean"].min() > 0


def test_a_vector_of_models_gives_what_one_does():
    overrides = [CLUSTER, "scenario.decision=dispatch"]
    envs = gymnasium.make_vec("CloudSim/Model-v0", 2, overrides=overrides)
    env = gymnasium.make("CloudSim/Model-v0", overrides=overrides)
    states, state = envs.reset(seed=[3, 4])[0], env.reset(seed=4)[0]
    for step in range(20):
        assert np.array_equal(states[1], state) and not np.array_equal(*states)
        states, state = envs.step([0, step % 3])[0], env.step(step % 3)[0]
    envs.close()
    env.close()


@pytest.mark.skipif(not shutil.which("mvn"), reason="Maven is not installed")
@pytest.mark.slow
def test_a_maven_project_is_served_and_trained_on(start):
    shutil.copytree(EXAMPLE, "project", ignore=shutil.ignore_patterns("target"))
    publish = [ROOT / "gradlew", "--no-daemon", "--quiet", "-p", ROOT, "publishToMavenLocal"]
    subprocess.run(publish, check=True)
    start(COMMAND, "serve", "scenario=model", f"agent={EXAMPLE}/wary.py", "seed=2", "out=out")
    maven = start("mvn", "--quiet", "--batch-mode", "-f", "project", "compile", "exec:java")
    assert maven.wait(200) == 0, maven.stdout.read()
    (served,) = until(lambda: list(Path("out").glob("*/summary.json")))
    classes = (
        "scenario.classpath=project/target/classes",
        "scenario.main=org.example.FailingCluster",
    )
    (own,) = evaluated("scenario=model", *classes, f"agent={EXAMPLE}/wary.py", seeds=[2])
    assert simulated(json.loads(served.read_text())) == simulated(own)
    said = subprocess.check_output([sys.executable, EXAMPLE / "learn.py", *classes], text=True)
    before, after = (float(line.split()[-1]) for line in said.splitlines())
    assert after > before + 1
