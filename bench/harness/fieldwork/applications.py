"""Everyday uses of six packaged applications and libraries.

Each library is imported where it is used, so that a workload needs only its own.
"""

import ctypes
import hashlib
import os
from base64 import b64encode
from typing import Any

import numpy as np

from harness.fieldwork.workload import numbers, picture, run, workload

UHD = (3840, 2160)


def opencv() -> Any:
    os.environ["OPENCV_OPENCL_DEVICE"] = ":GPU|CPU:0"
    import cv2

    cv2.ocl.setUseOpenCL(True)
    return cv2


def grey(width: int = 1920, height: int = 1080, shift: int = 0) -> Any:
    return opencv().UMat(picture(width, height, shift)[..., 1].copy())


@workload()
def opencv_blur() -> None:
    cv = opencv()
    cv.GaussianBlur(cv.UMat(picture(*UHD)), (7, 7), 1.5).get()


@workload()
def opencv_resize() -> None:
    cv = opencv()
    cv.resize(cv.UMat(picture(*UHD)), (2560, 1440)).get()


@workload()
def opencv_warp() -> None:
    cv = opencv()
    rotation = cv.getRotationMatrix2D((960, 540), 17, 1.1)
    cv.warpAffine(cv.UMat(picture()), rotation, (1920, 1080)).get()


@workload()
def opencv_colour() -> None:
    cv = opencv()
    cv.cvtColor(cv.UMat(picture(*UHD)), cv.COLOR_RGB2HSV).get()


@workload()
def opencv_canny() -> None:
    opencv().Canny(grey(*UHD), 40, 120).get()


@workload(keep=2)
def opencv_flow() -> None:
    opencv().calcOpticalFlowFarneback(grey(), grey(shift=3), None, 0.5, 3, 15, 3, 5, 1.2, 0).get()


@workload()
def opencv_orb() -> None:
    opencv().ORB_create(2000).detectAndCompute(grey(), None)


@workload()
def opencv_match() -> None:
    cv = opencv()
    cv.matchTemplate(grey(), cv.UMat(grey(), (40, 56), (40, 56)), cv.TM_SQDIFF).get()


def ffmpeg(filters: str, pixels: str = "yuv420p", height: int = 1080) -> None:
    run(
        *("ffmpeg", "-loglevel", "error"),
        *("-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"),
        *("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"1920x{height}", "-i", "-"),
        *("-filter_complex", f"format={pixels},hwupload,{filters}", "-f", "null", "-"),
        stdin=picture(1920, height).tobytes(),
    )


@workload(keep=3)
def ffmpeg_nlmeans() -> None:
    ffmpeg("nlmeans_opencl=s=3:p=7:r=3")


@workload()
def ffmpeg_unsharp() -> None:
    ffmpeg("unsharp_opencl")


@workload()
def ffmpeg_tonemap() -> None:
    """The frame is a whole number of groups high, or the kernel would write beyond its images."""
    ffmpeg(
        "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc:range=tv,"
        "tonemap_opencl=tonemap=hable:t=bt709:m=bt709:p=bt709:format=nv12",
        "p010",
        1088,
    )


@workload()
def ffmpeg_convolution() -> None:
    ffmpeg("convolution_opencl=0m=0 -1 0 -1 5 -1 0 -1 0")


@workload()
def ffmpeg_blur() -> None:
    ffmpeg("avgblur_opencl=4")


@workload()
def ffmpeg_overlay() -> None:
    ffmpeg("split[a][b];[a][b]overlay_opencl=x=64:y=32")


def clblast(routine: str, *arguments: Any) -> None:
    """Calls a routine on row-major matrices. An array stands for a buffer and its offset."""
    import pyopencl as cl

    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    buffers, passed = [], list[object]()
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            buffers.append(cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=argument))
            passed += [ctypes.c_void_p(buffers[-1].int_ptr), ctypes.c_size_t(0)]
        elif isinstance(argument, float):
            passed.append(ctypes.c_float(argument))
        else:
            passed.append(ctypes.c_size_t(argument))
    function = getattr(ctypes.CDLL("libclblast.so.1"), "CLBlast" + routine)
    if status := function(*passed, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None):
        raise RuntimeError(f"{routine} returned {status}")
    queue.finish()


ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112


def gemm(m: int, n: int, k: int) -> None:
    a, b = numbers(m, k, period=1021), numbers(k, n, period=1019, seed=2)
    c = np.zeros((m, n), np.float32)
    clblast("Sgemm", ROW_MAJOR, PLAIN, PLAIN, m, n, k, 1.0, a, k, b, n, 0.0, c, n)


@workload()
def clblast_gemm() -> None:
    gemm(1024, 1024, 1024)


@workload()
def clblast_small_gemm() -> None:
    gemm(500, 500, 500)


def gemv(transpose: int, n: int = 4096) -> None:
    a, x, y = numbers(n, n, period=1021), numbers(n, seed=2), np.zeros(n, np.float32)
    clblast("Sgemv", ROW_MAJOR, transpose, n, n, 1.0, a, n, x, 1, 0.0, y, 1)


@workload()
def clblast_gemv() -> None:
    gemv(PLAIN)


@workload()
def clblast_transposed_gemv() -> None:
    gemv(TRANSPOSED)


@workload()
def clblast_dot() -> None:
    n = 1 << 23
    x, y = numbers(n, period=1021), numbers(n, period=1019, seed=2)
    clblast("Sdot", n, np.zeros(1, np.float32), x, 1, y, 1)


def pyopencl_array(array: Any) -> Any:
    import pyopencl as cl
    import pyopencl.array

    return pyopencl.array.to_device(
        cl.CommandQueue(cl.create_some_context(interactive=False)), array
    )


@workload(keep=2)
def pyopencl_scan() -> None:
    from pyopencl.array import cumsum

    values = (numbers(1 << 23) * 100).astype(np.int32)
    values[1023::1024] -= values[:1024].sum()  # so that the sums repeat too
    cumsum(pyopencl_array(values)).get()


@workload(keep=2)
def pyopencl_sort() -> None:
    from pyopencl.algorithm import RadixSort

    keys = pyopencl_array(numbers(1 << 21, period=4093).view(np.int32) & 0xFFFF)
    sort = RadixSort(keys.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    sort(keys, key_bits=16)


@workload()
def pyopencl_random() -> None:
    from pyopencl.clrandom import PhiloxGenerator

    values = pyopencl_array(np.zeros(1 << 23, np.float32))
    PhiloxGenerator(values.context, seed=1).fill_normal(values)


@workload()
def pyopencl_reduce() -> None:
    from pyopencl.array import max as greatest

    greatest(pyopencl_array(numbers(1 << 24, period=4093))).get()


def tensor(array: Any, image: int = 0) -> Any:
    os.environ.update(GPU="1", IMAGE=str(image), NO_MEMORY_PLANNER="1")
    from tinygrad import Tensor

    return Tensor(array).realize()


def conv_net(image: int) -> None:
    """A stem, two plain layers and a depthwise-separable one, on a 512 by 512 picture."""
    patch = picture(512, 512)[:16, :16] / np.float32(255)
    x = tensor(patch.transpose(2, 0, 1)[None].copy(), image)
    x = x.repeat(1, 1, 32, 32).contiguous().realize()
    layers = (32, 3, 7, 2), (64, 32, 3, 2), (64, 64, 3, 1), (64, 1, 3, 1), (128, 64, 1, 1)
    for outputs, inputs, side, stride in layers:
        weights = numbers(outputs, inputs, side, side, period=1021) / (side * inputs**0.5)
        groups = x.shape[1] // inputs
        x = x.conv2d(tensor(weights, image), groups=groups, stride=stride, padding=side // 2)
        x = x.relu().realize()
    x.numpy()


@workload(keep=2)
def tinygrad_conv() -> None:
    conv_net(image=0)


@workload(keep=2)
def tinygrad_image_conv() -> None:
    conv_net(image=2)


@workload(keep=3)
def tinygrad_attention() -> None:
    query, key, value = (
        tensor(numbers(1, 12, 1024, 64, period=64 * 31, seed=seed)) for seed in range(3)
    )
    query.scaled_dot_product_attention(key, value).numpy()


@workload()
def tinygrad_softmax() -> None:
    tensor(numbers(256, 32000, period=4093)).softmax().numpy()


def hashcat(mode: int, digest: str, cpu: str, gpu: str) -> None:
    """Finds a word that is hashed here.

    Each guise's mask and tuning fill one launch, so that the recorded launch has a result.
    """
    search = gpu if os.environ["FIELDWORK_GUISE"] == "gpu" else cpu
    run(
        *("hashcat", "-m", str(mode), "-a", "3", "-O", "-D", "1,2", "--force", "--quiet"),
        *("--self-test-disable", "--potfile-disable", "--hwmon-disable"),
        *("--backend-ignore-cuda", "--backend-ignore-hip", digest, *search.split()),
    )


def hashcat_fast(mode: int, algorithm: str) -> None:
    hashcat(
        mode,
        hashlib.new(algorithm, b"ab123c").hexdigest(),
        cpu="?l?l?d?d?dc -n 500 -u 1024",
        gpu="?h?h?h?h?h?h -T 256 -n 16 -u 256",
    )


@workload()
def hashcat_md5() -> None:
    hashcat_fast(0, "md5")


@workload()
def hashcat_sha256() -> None:
    hashcat_fast(1400, "sha256")


@workload()
def hashcat_pbkdf2() -> None:
    salt = b64encode(b"salt").decode()
    key = b64encode(hashlib.pbkdf2_hmac("sha256", b"123c", b"salt", 129)).decode()
    hashcat(
        10900,
        f"sha256:129:{salt}:{key}",
        cpu="?h?h?1c -1 0123 -n 512 -u 128",
        gpu="?h?h?h?1 -1 abcd -T 256 -n 4 -u 128",
    )
