"""Just enough of OpenCL 1.2, over ctypes, to run kernels through the ICD loader."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

DEVICE_TYPE_GPU = 1 << 2
DEVICE_TYPE_ALL = 0xFFFFFFFF
MEM_READ_WRITE = 1
PLATFORM_NAME = 0x0902
DEVICE_TYPE = 0x1000
DEVICE_MAX_COMPUTE_UNITS = 0x1002
DEVICE_NAME = 0x102B
DRIVER_VERSION = 0x102D
DEVICE_PLATFORM = 0x1031
MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5
MEM_OBJECT_IMAGE1D_BUFFER = 0x10F6
PROGRAM_BUILD_LOG = 0x1183
BUFFER_CREATE_TYPE_REGION = 0x1220

BLOCKING = 1
NO_EVENTS = (0, None, None)
ORIGIN = (c_size_t * 3)()


class OpenClError(Exception):
    """A call failed, or there is no such device."""


class ImageDescription(ctypes.Structure):
    _fields_ = (
        ("type", c_uint),
        ("region", c_size_t * 3),
        ("layers", c_size_t),
        ("pitches", c_size_t * 2),
        ("levels_and_samples", c_uint * 2),
        ("buffer", c_void_p),
    )


@cache
def loader() -> ctypes.CDLL:
    return ctypes.CDLL("libOpenCL.so.1")


def call(name: str, *arguments: object) -> None:
    if status := getattr(loader(), name)(*arguments):
        raise OpenClError(f"{name} returned {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function = getattr(loader(), name)
    function.restype = c_void_p
    status = ctypes.c_int()
    handle = function(*arguments, byref(status))
    if status.value:
        raise OpenClError(f"{name} returned {status.value}")
    return c_void_p(handle)


def query(name: str, *arguments: object) -> bytes:
    size = c_size_t()
    call(name, *arguments, c_size_t(0), None, byref(size))
    answer = ctypes.create_string_buffer(size.value)
    call(name, *arguments, size, answer, None)
    return answer.raw


def query_text(name: str, *arguments: object) -> str:
    return query(name, *arguments).decode(errors="replace").strip("\0 \n")


def handles(name: str, *arguments: object) -> list[c_void_p]:
    """Lists platforms or devices. Both calls fail where there are none."""
    count = c_uint()
    if getattr(loader(), name)(*arguments, 0, None, byref(count)) or not count.value:
        return []
    found = (c_void_p * count.value)()
    call(name, *arguments, count, found, None)
    return [c_void_p(handle) for handle in found]


def sizes(values: Sequence[int]) -> "ctypes.Array[c_size_t] | None":
    return (c_size_t * len(values))(*values) if values else None


@dataclass(frozen=True)
class Description:
    name: str
    platform: str
    driver_version: str
    compute_units: int
    is_gpu: bool


class Device:
    """A context and an in-order queue on one device."""

    def __init__(self, handle: c_void_p) -> None:
        self.handle = handle
        self.context = create("clCreateContext", None, 1, byref(handle), None, None)
        self.queue = create("clCreateCommandQueue", self.context, handle, c_uint64(0))
        self.releases = ExitStack()

    @contextmanager
    def scope(self) -> Iterator[None]:
        """At its end, releases every object that was made on the device."""
        with self.releases:
            yield
            self.finish()

    def make(self, name: str, release: str, *arguments: object) -> c_void_p:
        handle = create(name, *arguments)
        self.releases.callback(call, release, handle)
        return handle

    def describe(self) -> Description:
        def number(name: int) -> int:
            return int.from_bytes(query("clGetDeviceInfo", self.handle, name), "little")

        platform = c_void_p(number(DEVICE_PLATFORM))
        return Description(
            name=query_text("clGetDeviceInfo", self.handle, DEVICE_NAME),
            platform=query_text("clGetPlatformInfo", platform, PLATFORM_NAME),
            driver_version=query_text("clGetDeviceInfo", self.handle, DRIVER_VERSION),
            compute_units=number(DEVICE_MAX_COMPUTE_UNITS),
            is_gpu=bool(number(DEVICE_TYPE) & DEVICE_TYPE_GPU),
        )

    def build(self, source: bytes, options: str = "") -> c_void_p:
        text = byref(ctypes.c_char_p(source))
        program = self.make(
            "clCreateProgramWithSource", "clReleaseProgram", self.context, 1, text, None
        )
        try:
            call("clBuildProgram", program, 1, byref(self.handle), options.encode(), None, None)
        except OpenClError as error:
            log = query_text("clGetProgramBuildInfo", program, self.handle, PROGRAM_BUILD_LOG)
            errors = [line for line in log.splitlines() if "error" in line]
            raise OpenClError(f"{error}: {' '.join(errors) or log}") from None
        return program

    def sampler(self, is_normalised: int, addressing: int, filtering: int) -> c_void_p:
        modes = (is_normalised, addressing, filtering)
        return self.make("clCreateSampler", "clReleaseSampler", self.context, *modes)

    def finish(self) -> None:
        call("clFinish", self.queue)


@cache
def open_device(wanted: str = "") -> Device:
    """The first device whose name holds this text. It stays open until the process ends."""
    for platform in handles("clGetPlatformIDs"):
        for device in handles("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL)):
            if wanted.lower() in query_text("clGetDeviceInfo", device, DEVICE_NAME).lower():
                return Device(device)
    raise OpenClError(f"no device's name holds '{wanted}'" if wanted else "there is no device")


class Buffer:
    def __init__(self, device: Device, size: int, access: int = MEM_READ_WRITE) -> None:
        self.device = device
        self.size = size
        self.handle = device.make(
            "clCreateBuffer",
            "clReleaseMemObject",
            *(device.context, c_uint64(access), c_size_t(size), None),
        )

    def window(self, origin: int, size: int) -> c_void_p:
        region = (BUFFER_CREATE_TYPE_REGION, sizes([origin, size]))
        return self.device.make(
            "clCreateSubBuffer", "clReleaseMemObject", self.handle, c_uint64(0), *region
        )

    def transfer(self, verb: str, data: Bytes) -> None:
        span = (c_size_t(0), c_size_t(self.size), c_void_p(data.ctypes.data))
        call(f"clEnqueue{verb}Buffer", self.device.queue, self.handle, BLOCKING, *span, *NO_EVENTS)

    def copy_from(self, other: "MemoryObject") -> None:
        span = (c_size_t(0), c_size_t(0), c_size_t(self.size))
        call("clEnqueueCopyBuffer", self.device.queue, other.handle, self.handle, *span, *NO_EVENTS)


class Image:
    """`kind` is the object type, the channel order and the channel type."""

    def __init__(
        self, device: Device, size: int, access: int, kind: Sequence[int], region: Sequence[int]
    ) -> None:
        self.device = device
        self.size = size
        self.region = sizes(region)
        object_type, *pixel = kind
        description = ImageDescription(type=object_type, region=self.region)
        description.layers = region[1 if object_type == MEM_OBJECT_IMAGE1D_ARRAY else 2]
        if object_type == MEM_OBJECT_IMAGE1D_BUFFER:
            description.buffer = Buffer(device, size, access).handle
        self.handle = device.make(
            "clCreateImage",
            "clReleaseMemObject",
            *(device.context, c_uint64(access), (c_uint * 2)(*pixel), byref(description), None),
        )

    def transfer(self, verb: str, data: Bytes) -> None:
        span = (ORIGIN, self.region, c_size_t(0), c_size_t(0), c_void_p(data.ctypes.data))
        call(f"clEnqueue{verb}Image", self.device.queue, self.handle, BLOCKING, *span, *NO_EVENTS)

    def copy_from(self, other: "MemoryObject") -> None:
        span = (ORIGIN, ORIGIN, self.region)
        call("clEnqueueCopyImage", self.device.queue, other.handle, self.handle, *span, *NO_EVENTS)


MemoryObject = Buffer | Image


def write(memory: MemoryObject, data: Bytes) -> None:
    if data.nbytes != memory.size:
        raise OpenClError(f"{data.nbytes} bytes do not fill a memory object of {memory.size}")
    memory.transfer("Write", np.ascontiguousarray(data))


def read(memory: MemoryObject) -> Bytes:
    data = np.empty(memory.size, np.uint8)
    memory.transfer("Read", data)
    return data


@dataclass(frozen=True)
class Local:
    """An argument in local memory."""

    size: int


Argument = bytes | c_void_p | Local


@dataclass(frozen=True)
class Range:
    """A launch's sizes. An empty local size is the driver's choice."""

    global_size: Sequence[int]
    local_size: Sequence[int] = ()
    offset: Sequence[int] = ()


class Launch:
    """A kernel with its arguments and its range, ready to be enqueued any number of times."""

    def __init__(
        self,
        device: Device,
        program: c_void_p,
        name: str,
        items: Range,
        arguments: Sequence[Argument],
    ) -> None:
        kernel = device.make("clCreateKernel", "clReleaseKernel", program, name.encode())
        for index, argument in enumerate(arguments):
            if isinstance(argument, Local):
                call("clSetKernelArg", kernel, index, c_size_t(argument.size), None)
            else:
                value = bytes(argument)
                call("clSetKernelArg", kernel, index, c_size_t(len(value)), value)
        extent = (sizes(items.offset), sizes(items.global_size), sizes(items.local_size))
        self.parameters = (device.queue, kernel, len(items.global_size), *extent, *NO_EVENTS)

    def enqueue(self) -> None:
        call("clEnqueueNDRangeKernel", *self.parameters)
