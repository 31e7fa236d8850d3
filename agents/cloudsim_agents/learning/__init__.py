"""What all learned agents share: checkpoints, and the loop around a learner."""
