"""The limits of placement, for numbers or arrays. `compiled` offers them to Numba too."""

from typing import Any


def fits(cores: Any, ram_mb: Any, host_cores: Any, free_mb: Any) -> Any:
    """The hard limits."""
    return (cores <= host_cores) & (ram_mb <= free_mb)
