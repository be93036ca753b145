"""Compiles compute shaders on the EGL driver at hand, and prints Mesa's line of statistics on each.

It runs as a script, perhaps under an emulator, so it imports nothing of the harness.
"""

import ctypes
import re
import sys
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_void_p
from pathlib import Path

EGL_PLATFORM_SURFACELESS = 0x31DD
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_CONTEXT_OPENGL_DEBUG = 0x31B0
EGL_NONE = 0x3038
GL_DEBUG_OUTPUT_SYNCHRONOUS = 0x8242
GL_COMPUTE_SHADER = 0x91B9

STATISTICS = re.compile(r"(COMPUTE|CS|CL|compute)\w* shader: \d.*")
Listener = CFUNCTYPE(None, c_int, c_int, c_int, c_int, c_int, c_char_p, c_void_p)


def open_context(egl: ctypes.CDLL) -> None:
    """Replaces the current one, since a context does not compile the same code twice."""
    display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
    egl.eglInitialize(display, None, None)
    egl.eglDestroyContext(display, c_void_p(egl.eglGetCurrentContext()))
    wishes = (c_int * 5)(EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE)
    context = c_void_p(egl.eglCreateContext(display, None, None, wishes))
    if not context or not egl.eglMakeCurrent(display, None, None, context):
        sys.exit("there is no OpenGL ES 3 context")


def compile_shader(egl: ctypes.CDLL, text: bytes) -> str:
    def gl(name: str, *arguments: object) -> int:
        return int(CFUNCTYPE(c_int)(egl.eglGetProcAddress(f"gl{name}".encode()))(*arguments))

    messages: list[str] = []
    listener = Listener(lambda *arguments: messages.append(arguments[5].decode()))
    open_context(egl)
    gl("Enable", GL_DEBUG_OUTPUT_SYNCHRONOUS)
    gl("DebugMessageCallbackKHR", listener, None)
    program, shader = gl("CreateProgram"), gl("CreateShader", GL_COMPUTE_SHADER)
    gl("ShaderSource", shader, 1, byref(c_char_p(text)), None)
    gl("CompileShader", shader)
    gl("AttachShader", program, shader)
    gl("LinkProgram", program)
    gl("DebugMessageCallbackKHR", None, None)
    lines = [found[0] for message in messages if (found := STATISTICS.search(message))]
    if not lines:
        sys.exit(f"no code was made of a shader: {' '.join(messages)}")
    return lines[-1]


def main() -> None:
    egl = ctypes.CDLL("libEGL.so.1")
    for name in ("GetPlatformDisplay", "CreateContext", "GetCurrentContext", "GetProcAddress"):
        getattr(egl, f"egl{name}").restype = c_void_p
    for path in sys.argv[1:]:
        print(f"statistics: {compile_shader(egl, Path(path).read_bytes())}", flush=True)


if __name__ == "__main__":
    main()
