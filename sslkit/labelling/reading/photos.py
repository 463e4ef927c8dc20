"""List a folder of images, some of them sorted into a sub-folder for each class."""

from pathlib import Path

from sslkit.datasets.folder import image_files, visible_files
from sslkit.labelling.reading.contents import Contents, quoted, trimmed


def folder_contents(folder: Path) -> Contents:
    """Images in ``folder`` itself, or in its sub-folder ``unlabelled``, have no label."""
    paths = image_files(folder)
    files = [path.relative_to(folder) for path in paths]
    labels = [file.parts[0] if len(file.parts) > 1 else "" for file in files]
    contents = Contents(paths, labels, {"file": [trimmed(file.as_posix()) for file in files]})
    if unread := {path.suffix for path in visible_files(folder)} - {path.suffix for path in paths}:
        contents.notes.append(f"Left out files that end in {quoted(sorted(unread))}.")
    return contents
