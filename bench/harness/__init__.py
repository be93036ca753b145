"""Compares OpenCL drivers on the same work, in one run. docs/performance.md gives the method.

A `Suite` is a list of cases: `fieldwork` has launches recorded from applications, `yardstick` has
kernels checked against NumPy, and `solver` has linear systems. `comparison` runs a suite on several
`drivers`, each in a `worker` process, where `timing` times it. `report` prints the outcome, and
`figures` lists the comparisons that the documents quote.
"""
