"""Kernels written for the purpose, on fresh random input, each checked against NumPy."""
