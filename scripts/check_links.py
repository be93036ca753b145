#!/usr/bin/env python3
"""Fails on a relative link in Markdown whose file or heading is missing.

Usage: check_links.py [ROOT]
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

INLINE_LINK = re.compile(r"\]\(<?([^\s)>]+)")
LINK_DEFINITION = re.compile(r"^\[[^\]]+\]:\s*(\S+)")
CODE_SPAN = re.compile(r"`[^`]*`")
HEADING = re.compile(r"#+\s+(.*)")


def prose(page: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that lie outside blocks of code."""
    is_code = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif not is_code:
            yield number, line


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives the page's headings. Repeated ones are numbered."""
    counts: Counter[str] = Counter()
    for _, line in prose(page):
        if heading := HEADING.match(line):
            title = re.sub(r"\]\([^)]*\)", "", heading[1].strip().lower())
            counts[re.sub(r"[^\w\- ]", "", title).replace(" ", "-")] += 1
    return {f"{name}-{k}" if k else name for name, count in counts.items() for k in range(count)}


def fault_of(page: Path, link: str) -> str | None:
    parts = urlsplit(link)
    if parts.scheme or parts.netloc:
        return None
    target = page.parent / unquote(parts.path) if parts.path else page
    if not target.exists():
        return "no such file"
    if parts.fragment and target.suffix == ".md" and unquote(parts.fragment) not in anchors(target):
        return "no such heading"
    return None


def pages(root: Path) -> Iterator[Path]:
    for entry in sorted(root.iterdir()):
        if entry.suffix == ".md":
            yield entry
        elif entry.is_dir() and not entry.name.startswith((".", "build")):
            yield from sorted(entry.rglob("*.md"))


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    status = 0
    for page in pages(root):
        for number, line in prose(page):
            text = CODE_SPAN.sub("", line)
            for link in INLINE_LINK.findall(text) + LINK_DEFINITION.findall(text):
                if fault := fault_of(page, link):
                    print(f"{page.relative_to(root)}:{number}: {link}: {fault}")
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
