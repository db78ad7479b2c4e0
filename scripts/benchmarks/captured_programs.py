#!/usr/bin/env python3
"""Programs that know nothing of hnstune, and print digests of their results: captured_programs.py opencv|pyopencl"""

import hashlib
import sys
from typing import Any

import numpy as np


def show(name: str, result: Any) -> None:
    print(name, hashlib.sha256(np.ascontiguousarray(result).tobytes()).hexdigest()[:16])


def opencv() -> None:
    import cv2

    if not cv2.ocl.useOpenCL():
        raise SystemExit("OpenCV has no OpenCL device; set OPENCV_OPENCL_DEVICE.")
    colour = cv2.UMat(np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8))
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    results = {
        "cvtColor": grey,
        "GaussianBlur": cv2.GaussianBlur(grey, (7, 7), 1.5),
        "Sobel": cv2.Sobel(grey, cv2.CV_32F, 1, 0),
        "resize": cv2.resize(colour, (333, 250), interpolation=cv2.INTER_CUBIC),
        "warpAffine": cv2.warpAffine(colour, cv2.getRotationMatrix2D((320, 240), 20, 1), (640, 480)),
        "medianBlur": cv2.medianBlur(grey, 5),
        "bilateralFilter": cv2.bilateralFilter(grey, 7, 40, 5),
        "erode": cv2.erode(grey, np.ones((5, 5), np.uint8)),
        "equalizeHist": cv2.equalizeHist(grey),
        "pyrDown": cv2.pyrDown(colour),
        "integral": cv2.integral(grey),
        "Canny": cv2.Canny(cv2.GaussianBlur(grey, (7, 7), 1.5), 20, 60),
    }
    for name, result in results.items():
        show(name, result.get())


def pyopencl() -> None:
    import pyopencl as cl
    from pyopencl import algorithm, array, clmath, clrandom

    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    context = cl.Context([min(devices, key=lambda device: not device.type & cl.device_type.GPU)])
    queue = cl.CommandQueue(context)
    x = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 1 << 20, np.float32)
    y = clmath.sin(3 * x + x * x)
    show("elementwise", y.get())
    show("dot", array.dot(x, y).get())
    keys = (x * 1000).astype(np.int32)
    show("scan", array.cumsum(keys).get())
    kept, count, _ = algorithm.copy_if(keys, "ary[i] % 3 == 0")
    show("copy_if", kept.get()[: count.get()])


{"opencv": opencv, "pyopencl": pyopencl}[sys.argv[1]]()
