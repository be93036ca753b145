"""A tiny application to record, with every kind of argument."""

from ctypes import c_float
from pathlib import Path

import numpy as np

from harness.fieldwork.workload import numbers, workload
from harness.opencl import Buffer, Image, Launch, Local, Range, open_device, write

SOURCE = b"""
    #include "scale.h"
    kernel void blend(float a, global float *x, global float *sums, global float *out,
                      read_only image2d_t image, sampler_t sampler, local float *s) {
        int i = get_global_id(0), l = get_local_id(0);
        s[l] = read_imagef(image, sampler, (int2)(i % 16, i / 16)).x;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[i] += s[15 - l];
        out[i] = SCALE * a * x[i];
    }"""
IMAGE2D_R_FLOAT = (0x10F1, 0x10B0, 0x10DE)
CLAMP_AND_NEAREST = (0, 0x1131, 0x1140)


@workload()
def tiny_blend():
    Path("scale.h").write_text("#pragma once\n#define SCALE 2\n")
    device = open_device("Plain GPU")
    x, sums, out = Buffer(device, 8192), Buffer(device, 1024), Buffer(device, 1024)
    image = Image(device, 1024, 4, IMAGE2D_R_FLOAT, (16, 16, 1))
    for seed, memory in enumerate([x, sums, out, image]):
        write(memory, numbers(memory.size // 4, seed=seed).view(np.uint8))
    arguments = [bytes(c_float(1.5)), x.window(4096, 1024), sums.handle, out.handle, image.handle]
    arguments += [device.sampler(*CLAMP_AND_NEAREST), Local(64)]
    program = device.build(SOURCE, f"-I{Path.cwd()}")
    for items in 32, 256, 16:
        Launch(device, program, "blend", Range([items], [16]), arguments).enqueue()
    device.finish()
