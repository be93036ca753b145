"""Makes a recorded source stand alone, so that it builds where the application is not installed."""

import re
import shlex
from pathlib import Path

INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include\b.*?([\w./-]+\.\w+)[">)].*$', re.MULTILINE)
INCLUDE_BY_MACRO = re.compile(rb"#include (\w+)$", re.MULTILINE)
PRAGMA_ONCE = re.compile(rb"^[ \t]*#[ \t]*pragma[ \t]+once", re.MULTILINE)


def include_folders(options: str) -> list[Path]:
    """The folders that build options name, after -I or as the value of a macro."""
    return [Path(re.sub(r"^-I|^.*=", "", word)) for word in shlex.split(options) if "/" in word]


def inline_includes(source: bytes, folders: list[Path], within: tuple[Path, ...] = ()) -> bytes:
    """Pastes in the files that a source includes. Conditions and macros are left as they are."""

    def paste(match: re.Match[bytes]) -> bytes:
        name = Path(match[1].decode())
        for path in (folder / tail for folder in folders for tail in (name, name.name)):
            if path in within:
                return b""
            if path.is_file():
                guard = b"FIELDWORK_" + re.sub(rb"\W", b"_", match[1])
                opening = b"#ifndef %s\n#define %s" % (guard, guard)
                text, guards = PRAGMA_ONCE.subn(opening, path.read_bytes())
                text += b"\n#endif" * guards
                return inline_includes(text, [path.parent, *folders], (*within, path))
        return match[0]

    for macro in set(INCLUDE_BY_MACRO.findall(source)):
        if definition := re.search(rb"#define %s (.*)" % macro, source):
            source = source.replace(b"#include %s\n" % macro, b"#include %s\n" % definition[1])
    return INCLUDE.sub(paste, source)
