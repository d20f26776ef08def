"""Stable-Baselines' evaluations.npz: the returns of a few episodes at each evaluated step."""

import io
import zipfile
import zlib

import numpy as np

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.limits import UNPACKED_BYTES
from nofluke.readers.columns import table_of
from nofluke.readers.content import damaged
from nofluke.readers.formats import File
from nofluke.table import Hints, Table

_SCORES = {"results": "reward", "successes": "success_rate", "ep_lengths": "episode_length"}


def owns(file: File) -> bool:
    return file.suffix == ".npz"


def read(file: File) -> Table:
    content = io.BytesIO(file.content)
    try:
        members = zipfile.ZipFile(content).infolist()
        UNPACKED_BYTES.check(sum(member.file_size for member in members), file.source)
        arrays = np.lib.npyio.NpzFile(content)  # which unpickles nothing
        if not {"timesteps", "results"} <= set(arrays):
            raise NoflukeError(
                f"{file.source} holds {listing(arrays, most=6)}, and not the timesteps and results "
                "that Stable-Baselines saves. Save the scores as a table."
            )
        means = {
            name: np.mean(arrays[key], axis=1) for key, name in _SCORES.items() if key in arrays
        }
        columns = np.column_stack([arrays["timesteps"], *means.values()]).T
    except NoflukeError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, TypeError, EOFError, MemoryError) as error:
        raise damaged(file.source, "file of evaluations", error) from None
    hints = Hints(roles={"step": "timesteps", "score": "reward"}, scores=tuple(means))
    return table_of(zip(["timesteps", *means], columns, strict=False), file.source, hints=hints)
