"""Write files so that an interruption leaves the old file or the new one, never a part."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree
from uuid import uuid4


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path with ``target``'s name, and move it into place on success."""
    # Not tempfile's folder, which is private: on Windows the file would stay so after the move.
    folder = target.parent / f".partial-{uuid4().hex[:12]}"
    folder.mkdir(parents=True)
    try:
        yield folder / target.name
        (folder / target.name).replace(target)
    finally:
        rmtree(folder, ignore_errors=True)
