"""The limits of placement, for numbers or arrays. `layout` offers them to Numba too."""

from typing import Any


def fits(cores: Any, ram_mb: Any, room_cores: Any, free_mb: Any) -> Any:
    """The hard limits. `room_cores` is the less of a host's cores and its free ones."""
    return (cores <= room_cores) & (ram_mb <= free_mb)
