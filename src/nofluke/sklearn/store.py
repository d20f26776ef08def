"""Writing a store. Its format is in docs/store.md, and readers/store.py reads it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nofluke.core.errors import NoflukeError
from nofluke.core.files import write_atomically
from nofluke.readers.fits import Fit
from nofluke.readers.store import (
    FORMAT_VERSION,
    INDEX,
    file_of,
    read_index,
    read_object,
    read_outcome,
)
from nofluke.sklearn.fitting import Finished


def prepare(folder: Path) -> None:
    try:
        if (folder / INDEX).exists():
            read_index(folder)  # a later format is not written over
        elif folder.is_dir() and not (folder / "fits").is_dir() and any(folder.glob("[!.]*")):
            raise NoflukeError(f"{folder} holds other files. Give the store a folder of its own.")
        (folder / "fits").mkdir(parents=True, exist_ok=True)
        (folder / "predictions").mkdir(exist_ok=True)
    except OSError as error:
        raise NoflukeError(
            f"Cannot keep a store in {folder}: {error.strerror}. Choose another folder."
        ) from None


def begin(folder: Path, fits: Sequence[Fit], keys: Sequence[str], scores: Sequence[str]) -> None:
    """Make this call's fits the ones that the store stands for."""
    entries = [{**vars(fit), "key": key} for fit, key in zip(fits, keys, strict=True)]
    _write(folder / INDEX, {"format_version": FORMAT_VERSION, "scores": scores, "fits": entries})


def load(folder: Path, key: str, *, with_predictions: bool) -> Finished | None:
    """A failed fit is tried again, since its cause, such as a full disk, may have passed."""
    outcome = read_outcome(folder, key)
    if outcome is None or outcome.failure is not None:
        return None
    if not with_predictions:
        return Finished(outcome=outcome)
    predictions = read_object(file_of(folder, "predictions", key))
    return Finished(outcome=outcome, predictions=predictions) if predictions else None


def save(folder: Path, key: str, fit: Fit, finished: Finished) -> None:
    if finished.predictions is not None:
        _write(file_of(folder, "predictions", key), finished.predictions)
    record = {"key": key, **vars(fit), **vars(finished.outcome), "seconds": finished.seconds}
    _write(file_of(folder, "fits", key), record)


def _write(file: Path, content: Any) -> None:
    write_atomically(file, json.dumps(content, allow_nan=False) + "\n")
