"""Embed texts and photos with a pretrained model, each item once. Needs ``sslkit[embed]``."""

import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from tqdm import tqdm

from sslkit.datasets.folder import open_picture

TEXT_MODEL = "intfloat/e5-small-v2"
PHOTO_MODEL = "facebook/dinov2-small"
INSTALL = "pip install 'sslkit[embed]'"
BATCH = 32

type Vectors = NDArray[np.float32]
type Network = Callable[[list[Any]], Vectors]


def installed() -> bool:
    """Whether the extra is there."""
    return find_spec("sentence_transformers") is not None


def choose_model(model: str, default: str) -> str:
    """The model that the option ``model`` asks for, or "" for none."""
    if model == "none" or (model == "auto" and not installed()):
        return ""
    if not installed():
        raise ValueError(f"The model {model!r} needs the extra: {INSTALL}")
    return default if model == "auto" else model


def embed_texts(texts: Sequence[str], model: str = TEXT_MODEL) -> Vectors:
    """A row of unit length for each text. The model cuts a text at its own limit of tokens."""
    # Texts of like length share a batch, so that little of it is padding.
    order = np.argsort([-len(text) for text in texts], kind="stable")
    # The E5 models were trained with this prefix.
    prefix = "query: " if re.search(r"\be5-", model) else ""
    items = [prefix + texts[row] for row in order]
    return _embed(items, str.encode, model, _text_network)[np.argsort(order)]


def embed_photos(paths: Sequence[Path], model: str = PHOTO_MODEL) -> Vectors:
    """A row of unit length for each image file."""
    return _embed(paths, Path.read_bytes, model, _photo_network)


def _embed(
    items: Sequence[Any], content: Callable[[Any], bytes], model: str, load: Callable[..., Network]
) -> Vectors:
    """Look each item up by the hash of its content. Every batch is stored as it is finished."""
    keys = [sha256(content(item)).digest() for item in items]
    folder = Path(os.environ.get("SSLKIT_CACHE") or user_cache_path("sslkit")) / "embeddings"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)  # an embedding gives its text away
    source, version = _locate(model)
    name = sha256(version.encode()).hexdigest()[:16]
    with closing(sqlite3.connect(folder / f"{name}.sqlite", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

        def stored(key: bytes) -> Any:
            return cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

        new = [
            (k, item) for k, item in dict(zip(keys, items, strict=True)).items() if not stored(k)
        ]
        if new:
            try:
                network = load(source)
            except (OSError, ValueError) as error:
                raise ValueError(f"The model {model!r} cannot be loaded: {error}") from error
            with tqdm(total=len(new), desc="Embedding", mininterval=1, leave=False) as progress:
                for start in range(0, len(new), BATCH):
                    names, batch = zip(*new[start : start + BATCH], strict=True)
                    rows = zip(names, map(np.ndarray.tobytes, network(list(batch))), strict=True)
                    with cache:
                        cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                    progress.update(len(batch))
        vectors = np.array([np.frombuffer(stored(key)[0], np.float32) for key in keys])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _locate(model: str) -> tuple[str, str]:
    """What to load, and a text that changes whenever its weights do."""
    if (folder := Path(model).expanduser()).is_dir():
        files = sorted(path.resolve() for path in folder.rglob("*") if path.is_file())
        return str(folder), repr([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
    from huggingface_hub import hf_hub_download

    try:
        return model, f"{model}@{Path(hf_hub_download(model, 'config.json')).parent.name}"
    except (OSError, ValueError) as error:
        raise ValueError(
            f"The model {model!r} is not a folder, and could not be fetched from the Hugging Face "
            f"hub ({error}). Set model to a folder that holds it, or to 'none' to do without."
        ) from error


def _placement() -> tuple[str, Any]:
    """The device and number type. bfloat16 is faster only on a processor that has it built in."""
    import torch
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    if accelerator := torch.accelerator.current_accelerator(check_available=True):
        return accelerator.type, torch.float32
    fast = torch.cpu.get_capabilities().get("avx512_bf16")
    return "cpu", torch.bfloat16 if fast else torch.float32


def _text_network(source: str) -> Network:
    from sentence_transformers import SentenceTransformer

    device, dtype = _placement()
    network = SentenceTransformer(source, device=device, model_kwargs={"dtype": dtype})
    return lambda texts: np.asarray(network.encode(texts, batch_size=BATCH), np.float32)


def _photo_network(source: str) -> Network:
    import torch
    from transformers import AutoImageProcessor, AutoModel

    device, dtype = _placement()
    prepare = AutoImageProcessor.from_pretrained(source)
    size = prepare.crop_size or prepare.size
    side = size.get("height") or size.get("shortest_edge")
    network = AutoModel.from_pretrained(source, dtype=dtype).to(device)

    @torch.inference_mode()
    def embed(paths: list[Path]) -> Vectors:
        # The whole picture is squeezed in: the usual central crop may cut its subject off.
        pictures = [open_picture(path).resize((side, side)) for path in paths]
        inputs = prepare(pictures, do_resize=False, do_center_crop=False, return_tensors="pt")
        hidden = network(inputs.pixel_values.to(device, dtype)).last_hidden_state
        # A transformer's class token, or the mean over a convolutional network's last map.
        vectors = hidden[:, 0] if hidden.ndim == 3 else hidden.mean(dim=(2, 3))
        return vectors.float().cpu().numpy()

    return embed
