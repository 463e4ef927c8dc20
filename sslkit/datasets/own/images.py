"""Read a folder of images, some of them sorted into a sub-folder for each class."""

from pathlib import Path

from sslkit.datasets.folder import image_files, read_images
from sslkit.datasets.own.contents import Contents, quoted
from sslkit.datasets.own.options import ReadOptions


def folder_contents(folder: Path, options: ReadOptions) -> Contents:
    """Images in ``folder`` itself, or in its sub-folder ``unlabelled``, have no label."""
    paths = image_files(folder)
    files = [path.relative_to(folder) for path in paths]
    labels = [file.parts[0] if len(file.parts) > 1 else "" for file in files]
    X = read_images(paths, options.image_size)
    notes = [f"Images are read in grey, at {options.image_size} x {options.image_size} pixels."]
    kinds = {path.suffix for path in folder.rglob("[!.]*") if path.is_file()}
    if unread := sorted(kinds - {path.suffix for path in paths}):
        notes.append(f"Left out: files that end in {quoted(unread)}.")
    return Contents(
        X,
        [f"pixel {number}" for number in range(1, X.shape[1] + 1)],
        labels,
        {"file": [file.as_posix() for file in files]},
        "unit-length",
        marker="unlabeled" if "unlabeled" in map(str.casefold, labels) else "unlabelled",
        notes=notes,
    )
