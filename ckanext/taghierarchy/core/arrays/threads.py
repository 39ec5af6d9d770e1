"""Thread limits for BLAS."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy  # noqa: F401  # The controller finds only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_controller = ThreadpoolController()


def limit_blas_threads(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Run `function` with one BLAS thread. On small matrices, more threads only busy-wait."""
    return _controller.wrap(limits=1, user_api="blas")(function)
