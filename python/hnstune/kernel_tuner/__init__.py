"""Kernel Tuner's interface for OpenCL, over hnstune's engine."""

from . import file_utils, util
from .interface import run_kernel, tune_kernel

__all__ = ["file_utils", "run_kernel", "tune_kernel", "util"]
