"""The baseline of an attached model."""

from cloudsim_bridge import Agent


class AsWritten(Agent):
    """Takes over no decision, and so is never asked to act."""

    environment = "model"
    observes = ()
