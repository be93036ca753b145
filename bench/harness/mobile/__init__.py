"""Counts the instructions that the compilers of mobile GPUs make of our shaders."""
