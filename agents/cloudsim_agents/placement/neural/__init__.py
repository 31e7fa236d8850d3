"""The A2-DRL agent, the baselines of its paper, and an attention agent for any size."""
