"""What a source says of itself. The user's options overrule all of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Hints:
    roles: Mapping[str, str] = field(default_factory=dict)  # model, score, item... -> column
    scores: tuple[str, ...] = ()  # the columns that can be the score
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)  # by column
    is_score_unnamed: bool = False  # the reader called it 'score', for want of a name
    settings: tuple[str, ...] = ()  # columns of hyperparameters
    design: str | None = None
    test_fraction: float | None = None
    split_sizes: tuple[str, str] | None = None  # the columns that count training and test rows
    failures: str | None = None  # the column that says why a fit has no score
    searched: bool = False  # the models are the candidates of one search
    is_log: bool = False  # an evaluation log, which may hold a single model
    holds: str | None = None  # "rankings" or "text", which only labels turn into scores
    labels: tuple[str, ...] = ()  # the files among those given that seem to hold them
    # Columns, such as a log's filter, whose values must not be pooled: --where picks one.
    choose_one: tuple[str, ...] = ()
    # For a score that only some of a log's tasks record: the other tasks. See Table.scored_by.
    tasks_without: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    partial_scores: tuple[str, ...] = ()  # meant only for the items that some model has them for
