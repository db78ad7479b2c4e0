"""A program that knows nothing of hnstune, for the tests of capture: captured.py SCENE"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
device = min(devices, key=lambda each: not each.type & cl.device_type.GPU)
context = cl.Context([device])
queue = cl.CommandQueue(context)
FLAGS = cl.mem_flags


def build():
    """Its headers are gone before the first launch."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "headers/sub").mkdir(parents=True)
        Path(folder, "headers/sub/gain.h").write_text('#include "../../outside.h"\n#define GAIN (BASE + 1)\n')
        Path(folder, "outside.h").write_text("#define BASE 2\n")
        source = Path(__file__).with_suffix(".cl").read_text()
        return cl.Program(context, source).build(["-I", f"{folder}/headers", "-D", "BIAS=0.5f", "-cl-mad-enable"])


def buffer(count, kind=np.int32, flags=0):
    return cl.Buffer(context, FLAGS.COPY_HOST_PTR | flags, hostbuf=np.arange(count, dtype=kind))


def show(memory, through=queue, **options):
    contents = np.empty(memory.size // 4, np.uint32)
    cl.enqueue_copy(through, contents, memory, **options)
    print(contents.sum(), flush=True)


def arguments():
    program = build()
    out = buffer(256, np.float32)
    rule = np.array((-2, 0.1, (5, -7)), np.dtype([("shift", "i1"), ("factor", "f4"), ("taps", "i4", 2)], align=True))
    values = rule.tobytes(), b"\x01\x02\x03", np.float32([1, 2, 3, 0]), np.float32("inf"), np.uint64(2**64 - 1)
    hidden = buffer(256, np.float32, FLAGS.HOST_NO_ACCESS)
    program.scalars(queue, (128,), (16,), out, hidden, *values, cl.LocalMemory(64), global_offset=(64,))
    show(out)

    whole, apart = buffer(2048), buffer(256)
    program.add(queue, (256,), None, whole, whole, None)
    program.add(queue, (256,), None, whole[:1024], whole[2048:3072], apart)
    program.relay(queue, (256,), (8,), whole[1024:3072], whole[2048:4096], apart)
    show(whole)
    show(apart)

    form = cl.ImageFormat(cl.channel_order.BGRA, cl.channel_type.UNORM_INT8)
    pixels = np.random.default_rng(0).integers(0, 256, (8, 16, 4), np.uint8)
    source, target = (cl.Image(context, FLAGS.COPY_HOST_PTR, form, (16, 8), hostbuf=pixels) for _ in range(2))
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.NEAREST)
    program.sample(queue, (16, 8), (4, 4), source, sampler, target)
    cl.enqueue_copy(queue, pixels, target, origin=(0, 0), region=(16, 8))
    print(pixels.sum())

    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
    stack, rows = (
        cl.Image(context, FLAGS.COPY_HOST_PTR, form, shape, hostbuf=pixels, is_array=True)
        for shape in ((4, 2, 3), (8, 3))
    )
    line = cl.Image(context, 0, form, (24,), buffer=whole)
    program.layers(queue, (24,), (8,), stack, rows, line, apart)
    show(apart)


def spin(program, count, turns=1, through=queue, **options):
    out = buffer(count)
    return out, cl.Kernel(program, "spin")(through, (count,), (8,), out, np.uint32(turns), **options)


def child():
    show(spin(build(), 40)[0])
    os._exit(0)


def crowd():
    """Every launch has a size of its own, but those of the threads."""
    program = build()
    unordered = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    for count, through in ((16, queue), (24, unordered)):
        gate = cl.UserEvent(context)
        out, done = spin(program, count, through=through, wait_for=[gate])
        gate.set_status(cl.command_execution_status.COMPLETE)
        show(out, through, wait_for=[done])

    def work():
        own = cl.CommandQueue(context)
        for _ in range(200):
            spin(program, 32, through=own)
        own.finish()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    subprocess.run([sys.executable, __file__, "child"], check=True)
    try:
        print(queue.properties, unordered.properties, done.profile.end > 0)
    except cl.Error as error:
        print(queue.properties, unordered.properties, error.code)


def varied():
    """Many kinds of short launches, and only then a long one that comes again."""
    program = build()
    for turns in range(10):
        spin(program, 8, turns)
    for _ in range(2):
        show(spin(program, 8, 20_000_000)[0])
    program.add(queue, (8,), (8,), buffer(8), buffer(8), None).wait()


def steady():
    """After a warm-up, the same short launch many times, and one long launch."""
    program = build()
    for count in (32, 24, 16, *[8] * 500):
        spin(program, count, 30_000)
    show(spin(program, 8, 20_000_000)[0])


def moody():
    """One changes nothing. What the others write depends on their file's name or their line, so differs in a spec."""
    source = """#define FIRST 1
    kernel void shuffled(global int* out) { out[(get_global_id(0) + sizeof(__FILE__)) % 256] = get_global_id(0); }
    kernel void other(global int* out) { out[get_global_id(0)] = sizeof(__FILE__); }
    kernel void idle(global int* out) { if (get_global_id(0) == 0) out[0] = 0; }
    kernel void lined(global int* out) { out[get_global_id(0)] = __LINE__; }"""
    for kernel in cl.Program(context, source).build().all_kernels():
        kernel(queue, (256,), (8,), buffer(256)).wait()


def obstacles():
    program = build()
    binary = cl.Program(context, [device], program.binaries).build()
    show(spin(binary, 8)[0])
    show(spin(program, 1 << 18)[0])
    shared = cl.SVM(cl.csvm_empty(context, 8, np.uint32))
    cl.Kernel(program, "spin")(queue, (8,), (8,), shared, np.uint32(1)).wait()


def limited():
    program = build()
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    show(spin(program, 1 << 18)[0])


def linked():
    """Its second launch changes only one of its outputs."""
    name = "m" * 200
    header = cl.Program(context, "int plus(int x);\n")
    kernel = f"kernel void {name}(global int* out, global int* runs) {{ out[get_global_id(0)] = plus(2); *runs += 1; }}"
    texts = f'// Old line ends.\r#include "kernel.cl"\r{kernel}', "int plus(int x) { return x + 1; }"
    program = cl.link_program(
        context, [cl.Program(context, text).compile(headers=[("kernel.cl", header)]) for text in texts]
    )
    out, runs = buffer(1), buffer(1)
    for _ in range(2):
        cl.Kernel(program, name)(queue, (1,), (1,), out, runs)
    show(out)


{scene.__name__: scene for scene in (arguments, child, crowd, varied, steady, moody, obstacles, limited, linked)}[
    sys.argv[1]
]()
