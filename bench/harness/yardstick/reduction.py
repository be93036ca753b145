"""A dot product whose groups add up their terms by hand, and one that uses a built-in function."""

from harness.opencl import Local
from harness.yardstick.textbook import TREE_DOT, dot_product
from harness.yardstick.workbench import Job, Workbench, case


@case
def by_hand(bench: Workbench) -> Job:
    return dot_product(bench, TREE_DOT, "-cl-std=CL3.0", Local(512))


@case
def work_group_reduce_add(bench: Workbench) -> Job:
    source = """
        kernel void f(global const float *x, global const float *y, global float *sums) {
            int i = get_global_id(0);
            float sum = work_group_reduce_add(x[i] * y[i]);
            if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
        }"""
    return dot_product(bench, source, "-cl-std=CL3.0")
