"""Numba's two decorators as the placement agents use them.

Numba renews a cached function only when that function's own file changes. After editing an `inner`
function of another file, delete the `__pycache__` folders.
"""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable

entry: Callable[[Any], Any] = njit(cache=True, error_model="numpy")
"""For a function that Python calls."""

inner: Callable[[Any], Any] = register_jitable(
    error_model="numpy", fastmath={"contract", "nsz", "arcp"}, _nrt=False
)
"""For one that only compiled code calls. It gets no wrapper, and may not allocate.

Callers wrap constants in `np.int64`, or Numba would compile it anew for each constant.
"""
