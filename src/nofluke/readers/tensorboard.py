"""TensorBoard's event files. The files in one folder are one run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from nofluke.core.errors import NoflukeError, counted
from nofluke.core.results import Caveat
from nofluke.readers.several import stack
from nofluke.readers.tree import levels_of
from nofluke.table import Hints, Table
from nofluke.table.places import Places

_KERAS = ("train", "validation")  # folders within one run
_FRAMING = 16  # bytes of length and checksums around each record


def owns(path: Path, head: bytes) -> bool:
    return True  # only files named as TensorBoard names them are offered


def read(paths: Sequence[Path], source: str) -> Table:
    folders: dict[Path, list[Path]] = {}
    for path in sorted(paths):
        folder = path.absolute().parent
        folders.setdefault(folder.parent if folder.name in _KERAS else folder, []).append(path)
    tables = [_run(files, folder) for folder, files in folders.items()]
    if len(tables) == 1:
        raise NoflukeError(
            f"{source} holds the steps of one run, which shows nothing of how runs vary. Give a "
            "folder for each run, such as ppo/seed_1."
        )
    return stack(tables, levels_of([folder / "events" for folder in folders], tables))


def _run(files: Sequence[Path], folder: Path) -> Table:
    notes: list[Caveat] = []
    rows = [row for file in files for row in _scalars(file, notes)]
    if not rows:
        raise NoflukeError(f"The event files in {folder} hold no scalars. Move that run away.")
    schema = {"step": pl.Int64, "tag": pl.String, "value": pl.Float32}
    events = pl.DataFrame(rows, schema=schema, orient="row").filter(pl.col("tag") != "step")
    # A resumed run logs some steps again, and the later value stands.
    frame = events.pivot("tag", index="step", aggregate_function="last").sort("step")
    return Table(
        frame=frame,
        source=folder.name,
        places=Places.within(str(folder), "step", frame["step"].to_numpy()),
        hints=Hints(roles={"step": "step"}),
        inputs=tuple(file.absolute() for file in files),
    ).noting(*notes)


def _scalars(path: Path, notes: list[Caveat]) -> Iterator[tuple[int, str, float]]:
    try:
        from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.util.tensor_util import make_ndarray
    except ImportError:
        raise NoflukeError(
            f"{path.name} is a TensorBoard event file. To read it, install nofluke with its "
            "'tensorboard' extra."
        ) from None
    prefix = f"{path.parent.name}/" * (path.parent.name in _KERAS)
    scalar_tags = set()  # only a tag's first event says what kind it is
    unread = path.stat().st_size
    for record in RawEventFileLoader(str(path)).Load():  # which stops silently at a fault
        unread -= len(record) + _FRAMING
        event = Event.FromString(record)
        for value in event.summary.value:
            if value.metadata.plugin_data.plugin_name == "scalars":
                scalar_tags.add(value.tag)
            if value.HasField("simple_value"):
                yield event.step, prefix + value.tag, value.simple_value
            elif value.tag in scalar_tags:
                yield event.step, prefix + value.tag, make_ndarray(value.tensor).item()
    if unread > 0:
        message = (
            f"{path.parent.name}/{path.name} is damaged or still being written, and its last "
            f"{counted(unread, 'byte')} could not be read. The run may lack its later steps."
        )
        notes.append(Caveat(code="unfinished_log", message=message))
