#!/usr/bin/env python3
"""test_extensions.py EMULATOR PROFILE_FOLDER

Uses every extension of every shipped profile as extensions.txt says. Each use must work, or be said
to be not emulated.
"""

import ctypes
import json
import os
import subprocess
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_PROGRAM_BUILD_LOG = 0x1183
CL_UNORM_INT8 = 0x10D2
LOG_WARNING = 1


class Device:
    """Each use returns whether it worked, and leaves what AnyCL said in `said`."""

    def __init__(self, library):
        self.cl = ctypes.CDLL(library)
        self.said = ""
        callback = ctypes.CFUNCTYPE(None, c_uint, c_char_p, c_void_p)
        self.listener = callback(lambda level, text, data: self.hear(text))
        self.cl.clSetLogCallbackANYCL(LOG_WARNING, self.listener, None)
        self.device = c_void_p()
        self.cl.clGetDeviceIDs(None, c_uint64(CL_DEVICE_TYPE_ALL), 1, byref(self.device), None)
        self.handle = self.create("clCreateContext", None, 1, byref(self.device), None, None)

    def hear(self, text):
        self.said += text.decode() + "\n"

    def create(self, name, *arguments):
        function = getattr(self.cl, name)
        function.restype = c_void_p
        return c_void_p(function(*arguments, byref(c_int())))

    def source(self, text, options="-Werror"):
        strings = byref(c_char_p(text.encode()))
        program = self.create("clCreateProgramWithSource", self.handle, 1, strings, None)
        status = self.cl.clBuildProgram(program, 0, None, options.encode(), None, None)
        log = ctypes.create_string_buffer(1 << 16)
        self.cl.clGetProgramBuildInfo(
            program, self.device, CL_PROGRAM_BUILD_LOG, c_size_t(len(log)), log, None
        )
        self.hear(log.value)
        return status == 0

    def kernel(self, body):
        image = ", read_only image2d_t image" if "image" in body else ""
        return self.source(f"kernel void k(global int *p{image}) {{ {body} }}")

    def option(self, text):
        return self.source("kernel void k() {}", text)

    def entry(self, name):
        self.cl.clGetExtensionFunctionAddress.restype = c_void_p
        return self.cl.clGetExtensionFunctionAddress(name.encode())

    def context(self, name):
        properties = (c_size_t * 3)(int(name, 16), 1, 0)
        return self.create("clCreateContext", properties, 1, byref(self.device), None, None)

    def queue(self, name):
        properties = (c_uint64 * 3)(int(name, 16), 1, 0)
        return self.create(
            "clCreateCommandQueueWithProperties", self.handle, self.device, properties
        )

    def flag(self, bit):
        return self.create("clCreateBuffer", self.handle, c_uint64(int(bit, 16)), c_size_t(4), None)

    def format(self, order):
        pair = (c_uint * 2)(int(order, 16), CL_UNORM_INT8)
        sizes = c_size_t(4), c_size_t(4), c_size_t(0)
        return self.create("clCreateImage2D", self.handle, c_uint64(0), pair, *sizes, None)

    def nothing(self, why):
        return True


def read_uses():
    lines = Path(__file__).with_name("extensions.txt").read_text().splitlines()
    rows = (line.split(None, 2) for line in lines if line.startswith("cl_"))
    return {extension: (kind, text) for extension, kind, text in rows}


def check_profile(library, profile):
    uses = read_uses()
    device = Device(library)
    listed = json.loads(profile.read_text())["queries"]["CL_DEVICE_EXTENSIONS"]["value"]
    failures = 0
    for extension in listed.split():
        kind, text = uses[extension]
        device.said = ""
        works = getattr(device, kind.lstrip("!"))(text)
        if not works and (kind.startswith("!") or "not emulated" not in device.said):
            print(f"{profile.stem}: {extension} fails: {device.said}")
            failures += 1
    return failures


def main():
    library, place = sys.argv[1], Path(sys.argv[2])
    if place.is_file():
        return check_profile(library, place) > 0
    statuses = [
        subprocess.call(
            [sys.executable, __file__, library, profile],
            env=os.environ | {"ANYCL_PROFILE": str(profile)},
        )
        for profile in sorted(place.glob("*.json"))
    ]
    return not statuses or any(statuses)


if __name__ == "__main__":
    sys.exit(main())
