"""Cases that go wrong in each way that the harness must notice, and some that do not."""

import os
import time

import numpy as np

from harness.opencl import Range
from harness.yardstick.workbench import Job, case

N = 64


def squares(bench, statement, dtype=np.int32):
    """`runs` counts the launches before this one."""
    item = "float" if dtype == np.float32 else "int"
    program = bench.build(f"""
        kernel void f(global {item} *out, global int *counts) {{
            int i = get_global_id(0), runs = counts[i]++;
            {statement};
        }}""")
    out = bench.output(N, dtype)
    launch = bench.launch(program, "f", Range([N]), out, np.zeros(N, np.int32))
    return Job([launch], out.equals(np.arange(N) ** 2))


@case
def wrong_item(bench):
    return squares(bench, "out[i] = i * i + (i == 17)")


@case
def wrong_at_first(bench):
    return squares(bench, "out[i] = runs ? i * i : 0")


@case
def wrong_stale(bench):
    return squares(bench, "if (!runs) out[i] = i * i")


@case
def wrong_unsampled_gap(bench):
    return Job(squares(bench, "if (i != 17) out[i] = i * i", np.float32).launches, lambda: True)


@case
def broken_source(bench):
    return squares(bench, "out[i] = undeclared")


@case
def broken_process(bench):
    os._exit(3)


@case
def hung(bench):
    time.sleep(60)


@case
def right(bench):
    return squares(bench, "out[i] = i * i")
