"""The commands and their options, from which the flags, the keywords and both helps follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nofluke.analyses.anova.settings import AnovaSettings
from nofluke.analyses.interval.settings import IntervalSettings
from nofluke.analyses.mixture.settings import MixtureSettings
from nofluke.columns.request import Request
from nofluke.core.options import COMMON, OUTPUT, READING, Option, options_of
from nofluke.core.remedies import option
from nofluke.designs import DESIGNS, own_options
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Command:
    """The function `name` of the module `nofluke.api.<name>` does its work."""

    name: str
    help: str  # for the command line; click keeps the lines of a paragraph that starts with \\b
    options: tuple[Option, ...]
    needs_data: bool = True

    def value(self, given: Mapping[str, Any], keyword: str) -> Any:
        """The option as it was given, or else its declared default."""
        return given.get(keyword, next(o.default for o in self.options if o.keyword == keyword))


# Every command has it, and no command's function sees it.
EXPLAIN = Option("explain", "Show the working, step by step.", False, kind=bool, heading=OUTPUT)


def _named(declared: dict[str, Option], names: str) -> tuple[Option, ...]:
    return tuple(declared[name] for name in names.split())


def _all_but(declared: dict[str, Option], names: str = "") -> tuple[Option, ...]:
    return tuple(each for name, each in declared.items() if name not in names.split())


_FILE = (
    Option("sheet", "The workbook's sheet.", metavar="NAME", heading=READING),
    Option(
        "decimal", "The decimal mark, for numbers like 1,234.", choices=(".", ","), heading=READING
    ),
)
_TABLE = options_of(Request) | own_options() | {each.keyword: each for each in _FILE}
_TABLE["design"] = _TABLE["design"].but(choices=tuple(DESIGNS))
_UNFILLED = _TABLE["missing"].but(
    help="Refuse gaps, or drop the units that have them.", choices=("error", "drop")
)
_JUDGING = options_of(Settings)
_JUDGING["correction"] = _JUDGING["correction"].but(default=None)

_STRICT = Option(
    "strict", "Refuse a reading that rests on a guess.", False, kind=bool, heading=READING
)

_BY = Option(
    "by",
    "Judge each slice of the data, or each kind of score, that this column names.",
    metavar="COLUMN",
    heading=COMMON,
)

COMPARE = Command(
    name="compare",
    help="""Who is better, by how much, and how sure.

    PATH is a file of scores or predictions, a folder of logs, or - for standard input. Columns
    with usual names need no option.
    """,
    options=(
        _TABLE["score"].but(repeatable=True),
        _TABLE["metric"].but(repeatable=True),
        _BY,
        *_all_but(_TABLE, "score metric"),
        _STRICT,
        _JUDGING["baseline"],
        _JUDGING["margin"].but(
            help=f"{_JUDGING['margin'].help} One for all scores, or one for each.", repeatable=True
        ),
        *_all_but(_JUDGING, "baseline margin"),
    ),
)

GATE = Command(
    name="gate",
    help="""Is the candidate no worse than the baseline?

    PATH is read as by compare. Given a file for each model, name a model by its file's name
    without the ending: nofluke gate new.csv old.csv --candidate new --baseline old --margin 0.01

    Exits with 0 if it is shown to be within the margin or better, 1 if it is shown to be worse
    than that, 3 if the data cannot tell, and 2 on bad input.
    """,
    options=(
        Option("candidate", "The model to ship.", metavar="NAME", required=True, heading=COMMON),
        _JUDGING["baseline"].but(help="The model that it replaces.", required=True),
        _JUDGING["margin"].but(
            help="The acceptable loss, in the score's units: one for all scores, or one for each.",
            repeatable=True,
            required=True,
        ),
        _TABLE["score"].but(help="The columns of scores. All must pass.", repeatable=True),
        _TABLE["metric"].but(repeatable=True),
        _BY.but(help="Every slice that this column names must pass."),
        *_all_but(_TABLE, "score metric only confidence_set"),
        _STRICT.but(help=f"{_STRICT.help} Tolerate 1 point more of missing scores, not 10."),
        Option(
            "trust_constant",
            "A score that is 0 or -1 throughout is real, not a placeholder.",
            False,
            kind=bool,
            heading=READING,
        ),
        *_named(_JUDGING, "alpha test power resamples seed"),
    ),
)

PLAN = Command(
    name="plan",
    help="""How much data is needed.

    PATH is a pilot study, read as by compare. Without one, give --design, and --accuracy or a
    number for --sd.
    """,
    needs_data=False,
    options=(
        Option("difference", "How much better the winner really is.", kind=float, heading=COMMON),
        Option("have", "Also give the power with this many units.", kind=int, metavar="N"),
        _JUDGING["margin"].but(
            help="Plan to pass a gate with this margin: one for all scores, or one for each.",
            repeatable=True,
        ),
        _TABLE["score"].but(help="The column of scores. A gate may have several.", repeatable=True),
        _TABLE["metric"].but(repeatable=True),
        _JUDGING["baseline"].but(help="Plan for comparisons with this model only."),
        Option(
            "comparisons", "How many pairs will be tested, or how many checks a gate has.", kind=int
        ),
        *_all_but(options_of(Assumptions)),
        _TABLE["sd"].but(
            help="Without a pilot: the sd of one run's score, or for paired designs of one "
            "difference. With one: the column of published sds.",
            metavar="NUMBER|COLUMN",
            heading=COMMON,
        ),
        *_all_but(_TABLE, "sd score metric confidence_set"),
        *_named(_JUDGING, "alpha test correction power resamples seed"),
    ),
)

READ = Command(
    name="read",
    help="""How the input is read, with no test.

    Shows the design, the score and every column's role. --format csv prints the tidy table.
    """,
    options=_all_but(_TABLE),
)

ANOVA = Command(
    name="anova",
    help="""Where the variation comes from, factor by factor.

    PATH is a table with a column for each score and factor, or - for standard input. To compare
    models across data sets, give the models as --factor and the data sets as --block.
    """,
    options=(
        _TABLE["score"].but(
            help="The column of scores. Several form a factor called measure.",
            default=(),
            repeatable=True,
            required=True,
        ),
        Option(
            "factors",
            "The columns of the factors' levels. By default, those that say on or off.",
            (),
            metavar="COLUMN",
            repeatable=True,
            heading=COMMON,
        ),
        Option(
            "block",
            "Names the blocks, such as data sets, that the levels share.",
            metavar="COLUMN",
            heading=COMMON,
        ),
        *_all_but(options_of(AnovaSettings)),
        *_named(_TABLE, "higher_is_better direction where"),
        _UNFILLED,
        *_named(_TABLE, "sheet decimal"),
    ),
)

INTERVAL = Command(
    name="interval",
    help="""How well an error rate, or one model's mean score or metric, is known.

    \b
    nofluke interval --errors 12 --n 40
    nofluke interval --errors 12 --n 40 --errors 9 --n 50
    nofluke interval --value 0.81 --value 0.84 --value 0.79
    nofluke interval scores.csv --score accuracy --where model=resnet
    nofluke interval predictions.csv --metric auc
    """,
    needs_data=False,
    options=(
        Option(
            "errors",
            "A count, or two for their difference.",
            kind=int,
            repeatable=True,
            heading=COMMON,
        ),
        Option(
            "n",
            "The number of trials: one for both counts, or one for each.",
            kind=int,
            repeatable=True,
            heading=COMMON,
        ),
        Option(
            "value", "A score, in place of a file.", kind=float, repeatable=True, heading=COMMON
        ),
        *_named(_TABLE, "score metric where"),
        *_all_but(options_of(IntervalSettings)),
        _JUDGING["seed"],
        _TABLE["model"].but(help=f"Names the models, of which {option('where')} must leave one."),
        *_named(_TABLE, "dataset run fold item cluster sample gold label prediction time"),
        *_named(_TABLE, "step at window"),
        _TABLE["only"].but(help=f"With {option('metric')}: the model, among several."),
        *_named(_TABLE, "labels positive design sheet decimal"),
        _UNFILLED.but(help="Refuse missing scores (the default), or drop them.", default=None),
    ),
)

MIXTURE = Command(
    name="mixture",
    help="""Find the groups in one or more columns, as a Gaussian mixture.

    \b
    nofluke mixture runs.csv --column accuracy --where model=resnet
    nofluke mixture points.csv --column x --column y --components 3
    """,
    options=(
        Option(
            "columns",
            "The columns of numbers, one a dimension.",
            (),
            metavar="COLUMN",
            repeatable=True,
            heading=COMMON,
        ),
        *_all_but(options_of(MixtureSettings)),
        _JUDGING["seed"],
        _TABLE["where"],
        _UNFILLED,
        *_named(_TABLE, "sheet decimal"),
    ),
)

AGREE = Command(
    name="agree",
    help="""Do raters agree, and what are the true labels?

    PATH has a row for each item and rater, or a column for each rater. Gaps are allowed.
    --format csv prints labels that compare takes as --labels.
    """,
    options=(
        _TABLE["item"].but(help="Names the items."),
        _TABLE["item"].but(keyword="rater", help="Names the raters."),
        _TABLE["label"].but(help="Holds the label that a rater gave."),
        Option(
            "level",
            "Whether labels are classes, grades or measurements.",
            choices=("nominal", "ordinal", "interval"),
            heading=COMMON,
        ),
        _TABLE["labels"].but(help="A table of items whose true label is known.", heading=COMMON),
        options_of(IntervalSettings)["confidence"],
        *_named(_TABLE, "where sheet decimal"),
    ),
)

COMMANDS = {
    each.name: each for each in (COMPARE, GATE, PLAN, READ, ANOVA, INTERVAL, MIXTURE, AGREE)
}
