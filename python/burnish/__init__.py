"""Finds the fastest correct version of a compute kernel, and runs it on your arrays."""

from . import _core, ops
from ._bundles import Bundle
from ._callbacks import Launch, Search
from ._core import Stage
from ._errors import DeviceError, Error, InputError, MachineError, NoEntry, NoWinner
from ._jobs import bench, bundle, devices, export, probe, report
from ._online import OnlineTuner
from ._recipe import Recipe
from ._results import BenchResult, Result, TuneResult
from ._tune import tune, tune_each

__version__: str = _core.version()

__all__ = [
    "BenchResult",
    "Bundle",
    "DeviceError",
    "Error",
    "InputError",
    "Launch",
    "MachineError",
    "NoEntry",
    "NoWinner",
    "OnlineTuner",
    "Recipe",
    "Result",
    "Search",
    "Stage",
    "TuneResult",
    "bench",
    "bundle",
    "devices",
    "export",
    "ops",
    "probe",
    "report",
    "tune",
    "tune_each",
]

# So that tracebacks show the names that users write.
for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = __name__
