"""Puts a set of recordings into an archive of limited size, to be replayed on another machine."""

import tarfile
from collections import Counter
from pathlib import Path

from harness.fieldwork.recordings import RecordingSet


def pack(recordings: RecordingSet, names: list[str], archive: Path, most_bytes: float) -> list[str]:
    """Leaves out the recordings that take most room until the rest fit, and returns their names."""
    files = {name: recordings.files(name) for name in names}
    left_out: list[str] = []
    while True:
        users = Counter(path for paths in files.values() for path in paths)
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            for path in users:
                tar.add(path, Path(recordings.folder.name) / path.relative_to(recordings.folder))
        if not files or archive.stat().st_size <= most_bytes:
            return left_out
        # A blob that several recordings share counts in equal parts for each.
        room = {
            name: sum(path.stat().st_size / users[path] for path in paths)
            for name, paths in files.items()
        }
        left_out.append(max(room, key=room.__getitem__))
        del files[left_out[-1]]
