"""Finds the fastest settings of an OpenCL kernel that give the right result."""

from .arguments import Array, Image, Local, Sampler, Scratch
from .codes import Distance, distance, weights
from .data import Outputs
from .errors import Error, InputError, InputTypeError, NoDeviceError, NoResultError, TuningWarning, UnsupportedError
from .jobs import hns
from .library import Run, Settings, Store, lookup
from .queries import best, probe
from .results import Family, Result, Trial
from .similarity import VectorSet, hamming, search
from .tuning import tune

__all__ = [
    "Array",
    "Distance",
    "Error",
    "Family",
    "Image",
    "InputError",
    "InputTypeError",
    "Local",
    "NoDeviceError",
    "NoResultError",
    "Outputs",
    "Result",
    "Run",
    "Sampler",
    "Scratch",
    "Settings",
    "Store",
    "Trial",
    "TuningWarning",
    "UnsupportedError",
    "VectorSet",
    "best",
    "distance",
    "hamming",
    "hns",
    "lookup",
    "probe",
    "search",
    "tune",
    "weights",
]
