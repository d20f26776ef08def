"""nofluke.gate."""

from collections.abc import Iterable
from typing import Any

from nofluke.analyses.comparison.working import gate_working
from nofluke.analyses.gate import Check, Gate, Outcome, gate_parts
from nofluke.analyses.gate_input import GateRules
from nofluke.analyses.margin_units import refuse_mixed_units
from nofluke.api.commands import GATE
from nofluke.api.comparison_json import reading_json
from nofluke.api.keywords import takes
from nofluke.api.options import table_from
from nofluke.api.parts import read_parts, several, shared_settings, with_measures_apart
from nofluke.api.result import Provenance, Records, Result
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.report.document import Document
from nofluke.report.gate import gate_document


class GateResult(Result[Gate]):
    """Whether the candidate may ship. It is true only if it passed."""

    @property
    def outcome(self) -> Outcome:
        return self._found.outcome

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def assert_passed(self) -> None:
        """For tests: fail with the whole report, unless the gate passed."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(f"the gate's outcome is {self.outcome}\n\n{self}")

    def _json(self) -> dict[str, Any]:
        gate = self._found
        return {
            "outcome": gate.outcome,
            "candidate": gate.candidate,
            "baseline": gate.baseline,
            "design": gate.checks[0].study.design,
            "alpha": float(gate.settings.alpha),
            "random_seed": gate.settings.seed,
            **self._records(),
            "parts": self._records()["checks"] if len(gate.checks) > 1 else [],
            "variation": gate.variations,
            **reading_json([check.study for check in gate.checks]),
            "caveats": gate.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return gate_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        return gate_working(self._found)

    def _records(self) -> dict[str, Records]:
        return {"checks": plain(map(_row, self._found.checks))}


def _row(check: Check) -> dict[str, Any]:
    return {
        "name": check.name,
        "slice": check.slice and check.slice.name,
        "score": check.study.score,
        "higher_is_better": check.study.direction,
        "margin": check.margin,
        "unit": check.unit,
        "n": check.n,
        "candidate_estimate": check.candidate.estimate,
        "baseline_estimate": check.baseline.estimate,
        "estimand": check.estimand.pairs,
        "difference": check.difference.estimate,
        "low": check.difference.low,
        "high": check.difference.high,
        "method": check.method.key,
        "pass_pvalue": check.pass_pvalue,
        "fail_pvalue": check.fail_pvalue,
        "outcome": check.outcome,
        "barred_by": check.barred_by and check.barred_by.code,
        "n_needed": check.n_needed,
    }


@takes(GATE)
def gate(data: object, **options: Any) -> GateResult:
    """Test, one-sided at `alpha`, whether `candidate` is worse than `baseline` by under `margin`.

    Parameters
    ----------
    data : path, list of paths, frame, mapping or fitted search
        A file or folder, a pandas or polars frame, a mapping of columns, or a fitted
        scikit-learn search.
    {options}

    Returns
    -------
    GateResult
        Its `outcome` is pass, fail or inconclusive. It is true only if the gate passed.

    Examples
    --------
    >>> scores = {"new": [0.84, 0.85, 0.85, 0.86], "old": [0.85, 0.85, 0.84, 0.85]}
    >>> gate(scores, design="runs", candidate="new", baseline="old", margin=0.01).outcome
    'pass'
    """
    candidate, baseline = str(options["candidate"]), str(options["baseline"])
    if candidate == baseline:
        raise NoflukeError(
            f"{option('candidate')} and {option('baseline')} are both {candidate}. Name two models."
        )
    if not several(options["margin"]):
        raise NoflukeError(f"A gate needs {option('margin')}: the loss that is acceptable.")
    asked = options | {"only": (candidate, baseline)}
    settings = shared_settings({key: asked[key] for key in asked if key != "baseline"})
    table = table_from(data, options)
    parts = read_parts(table, with_measures_apart(table, asked))
    for part in parts:
        refuse_mixed_units(part.study)
    rules = GateRules(
        candidate=candidate,
        baseline=baseline,
        strict=bool(options.get("strict")),
        trust_constant=bool(options.get("trust_constant")),
    )
    return GateResult(
        _found=gate_parts(parts, rules, settings),
        provenance=Provenance.of("gate", options, data=data, table=table, seed=settings.seed),
    )
