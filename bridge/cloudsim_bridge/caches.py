"""Where results that can be made again are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    root = os.environ.get("CLOUDSIM_BRIDGE_CACHE") or platformdirs.user_cache_dir("cloudsim-bridge")
    return Path(root, name)
