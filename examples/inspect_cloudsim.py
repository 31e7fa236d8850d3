"""Looks at the live CloudSim Plus objects between steps."""

import gymnasium

env = gymnasium.make("cloudsim_bridge:CloudSim/Placement-v0")
env.reset(seed=0)
for _ in range(3):
    env.step(env.action_space.sample())
datacenter = env.get_wrapper_attr("datacenter")()
print(f"clock {datacenter.getSimulation().clock()} s, {datacenter.getActiveHostsNumber()} hosts on")
for host in datacenter.getHostList():
    if host.isActive():
        print(
            host,
            f"{host.getCpuPercentUtilization():.0%}",
            f"{host.getPowerModel().getPower():.0f} W",
        )
env.close()
