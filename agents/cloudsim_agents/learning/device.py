"""Chooses where torch computes."""

import torch

from cloudsim_bridge import BridgeError


def torch_versions(device: torch.device) -> dict[str, str]:
    return {"torch": str(torch.__version__), "device": device.type}


def find_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU, and else the CPU."""
    automatic = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=automatic if name == "auto" else name).device
    except (RuntimeError, AssertionError) as error:
        raise BridgeError(f"device is {name}: {str(error).splitlines()[0]}") from error
