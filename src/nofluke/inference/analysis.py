"""What a design must supply. Verdicts, gates, plans and reports are built on this alone."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval, TestResult
from nofluke.core.working import Step
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.settings import Settings
from nofluke.inference.study import Row, Study

if TYPE_CHECKING:
    from nofluke.inference.planning import Goal
    from nofluke.inference.posteriors import Model

Value = TypeVar("Value")
StudyType = TypeVar("StudyType", bound=Study, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Estimand:
    """What a model's estimate and a pair's difference are: mean, hodges_lehmann, iqm, ..."""

    models: str
    pairs: str


@dataclass(frozen=True, kw_only=True)
class Omnibus:
    method: Method
    statistic: float
    pvalue: float
    test: TestResult | None = None  # for its working


@dataclass(frozen=True, kw_only=True)
class Supplement:
    """Findings beyond the models and the pairs."""

    json: Mapping[str, object] = field(default_factory=dict)  # further keys of the JSON
    sentences: tuple[str, ...] = ()  # printed below the tables
    is_asked: bool = False  # an option asked for them, so even a brief overview has them


@dataclass(frozen=True, eq=False)
class SamplingLaw:
    """How the models' estimates would vary together in another study."""

    covariance: Floats
    df: Floats | float  # of each model's variance
    step: float = 0.0  # between the values that an estimate can take, where it is a count's share
    range: tuple[float, float] = (-math.inf, math.inf)


OnPairs = Callable[[Any, Ints, Ints], Value]  # takes the Analysis, then a and b
CaveatCheck = Callable[[Any, Ints, Ints, Contrasts], Iterable[Caveat]]


@dataclass(frozen=True, kw_only=True)
class Test:
    """One way to test a design's pairs. Results pickle, so its functions must have names."""

    __test__ = False  # pytest would collect it by its name

    name: str  # what --test takes
    method: Method
    contrasts: OnPairs[Contrasts]
    power: OnPairs[Sequence[PowerCurve]]  # in the design's unit, then in whatever else can grow
    estimand: str = "mean"  # of a pair's difference
    gives_interval: bool = True  # if not, it takes no margin, and its power is another test's
    needs_baseline: bool = False
    by_ranks: bool = False
    resampled: Literal["standard_error", "tails"] | None = None  # what random draws are for
    omnibus: Callable[[Any], Omnibus] | None = None  # in place of the design's usual one
    posterior: "OnPairs[Model] | None" = None
    caveats: tuple[CaveatCheck, ...] = ()

    def variant(self, method: Method, **changes: Any) -> "Test":
        """Another test, named by its method's key, which is like this one but for `changes`."""
        return replace(self, name=method.key, method=method, **changes)

    def checking(self, *caveats: CaveatCheck) -> "Test":
        """The same test, with further caveats to check for."""
        return replace(self, caveats=(*self.caveats, *caveats))


class Analysis(ABC, Generic[StudyType]):
    """Arguments `a` and `b` index the study's models, with an entry a pair."""

    def __init__(self, study: StudyType, settings: Settings) -> None:
        self.study = study
        self.settings = settings
        tests = {test.name: test for test in self.tests()}
        chosen = settings.test or next(iter(tests))
        subject = f"For these data ({study.design} design), {option('test')}"
        self.test = tests[checks.one_of(chosen, tests, subject)]

    @abstractmethod
    def tests(self) -> Sequence[Test]:
        """The default first, then the best second opinion."""

    @property
    def uses_default_test(self) -> bool:
        return self.test.name == self.tests()[0].name

    def second_opinion(self) -> Test | None:
        """Another reasonable test, to see whether a verdict depends on the choice."""
        return next((test for test in self.tests() if test.name != self.test.name), None)

    @property
    @abstractmethod
    def unit(self) -> str:
        """What is independent: dataset, run, item, cluster, fold, ..."""

    @property
    @abstractmethod
    def n(self) -> int:
        """How many units; the smallest count where models differ."""

    @property
    def estimand(self) -> Estimand:
        return Estimand(models="mean", pairs=self.test.estimand)

    @abstractmethod
    def extent(self) -> str:
        """What the models were scored on: '128 data sets, 5 runs each, averaged'."""

    @abstractmethod
    def estimates(self) -> Sequence[Interval]:
        """Each model's score."""

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        """Signed as a − b, and named by their `method`. None where one is undefined."""
        return [None] * len(a)

    def contrasts(self, a: Ints, b: Ints) -> Contrasts:
        return self.test.contrasts(self, a, b)

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return self.test.power(self, a, b)

    def levers(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        """What a plan can ask for more of. Its answer is in the first."""
        return self.power_curves(a, b)

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        for check in self.test.caveats:
            yield from check(self, a, b, contrasts)

    def estimate_caveats(self) -> Iterator[Caveat]:
        """Those that bear on a model's own interval."""
        yield from ()

    def sampling_law(self) -> SamplingLaw | None:
        return None

    def confirmation(self, a: int, b: int, margin: float) -> tuple[Method, float] | None:
        """A further test that a gate needs, and its p-value for a losing less than the margin."""
        return None

    def omnibus(self) -> Omnibus | None:
        return self.test.omnibus(self) if self.test.omnibus else self.usual_omnibus()

    def usual_omnibus(self) -> Omnibus | None:
        return None

    def posterior(self, a: Ints, b: Ints) -> "Model | None":
        """The design's own Bayesian model. Without one, the default test gives the likelihood."""
        return self.test.posterior(self, a, b) if self.test.posterior else None

    def sds(self) -> Floats | None:
        """Each model's standard deviation over units, for a paper's mean ± sd."""
        return None

    def mean_ranks(self) -> Floats | None:
        """Where given, these place the models, rather than the estimates."""
        return None

    def unit_scores(self) -> Sequence[Floats] | None:
        """Each model's score on each unit, where the design has such a thing."""
        return None

    def records(self, a: Ints, b: Ints) -> Ints | None:
        """Pairs × 3: on how many units a beats, ties and loses to b."""
        return None

    def details(self, a: Ints, b: Ints) -> Mapping[str, Sequence[Interval]]:
        """Further estimates for each pair, by JSON key. Each is a chance that favours a."""
        return {}

    def steps(self, a: int, b: int) -> Iterator[Step]:
        """For the working: what leads from two models' scores to their contrast."""
        yield from ()

    def supplement(self, order: Ints) -> Supplement:
        """What only this design has to say. `order` lists the models, best first."""
        return Supplement()

    def advice(self, goal: "Goal", a: Ints, b: Ints) -> Supplement:
        """What only this design can add to a plan for these pairs."""
        return Supplement()

    def figures(self, order: Ints) -> Sequence[Chart]:
        """The design's own figures. One that is `main` takes the place of the usual main ones."""
        return ()

    def parts(self) -> Mapping[str, Study]:
        """The tasks or data sets that get a result of their own, beside the overall one."""
        return {}

    def rows(self) -> Sequence[Row]:
        """For the table of scores: each data set or task, or else the study as one row."""
        parts = self.parts() or {self.study.score: self.study}
        return [Row(name=name, study=study) for name, study in parts.items()]

    def omissions(self) -> Iterator[tuple[str, Study]]:
        """The study without each one data set, cluster or run, and the name of what is gone."""
        yield from ()


class OneTestAnalysis(Analysis[StudyType]):
    """With no choice of test, the analysis gives its contrasts and power curves itself."""

    method: Method

    def tests(self) -> Sequence[Test]:
        contrasts, power = type(self).contrasts, type(self).power_curves
        return [Test(name=self.method.key, method=self.method, contrasts=contrasts, power=power)]

    @abstractmethod
    def contrasts(self, a: Ints, b: Ints) -> Contrasts: ...

    @abstractmethod
    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]: ...
