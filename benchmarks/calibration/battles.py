"""Votes between two answers, where each prompt suits some models more than others."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special, stats

import nofluke
from benchmarks.calibration.gates import passing
from benchmarks.calibration.plans import Planned
from benchmarks.calibration.scenario import ALPHA, OURS, Scenario
from benchmarks.calibration.scores import Drawn, lead, our_verdicts

ELO = 400 / np.log(10)


@dataclass(frozen=True)
class Votes(Drawn):
    def table(self):
        return self.scores


def votes(models, prompts, each, rng, effect, *, suiting=0.5, uneven=False, hubs=False):
    """A third of the votes between equals are ties. With `hubs`, one model a prompt meets all."""
    truth = lead(effect, models)
    sizes = np.ceil(each * rng.lognormal(-0.5, 1, prompts)) if uneven else np.full(prompts, each)
    prompt = np.repeat(np.arange(prompts), sizes.astype(int))
    first = models - 1 - prompt if hubs else rng.integers(models, size=len(prompt))
    second = (first + rng.integers(1, models, size=len(prompt))) % models
    strength = truth + rng.normal(0, suiting, (prompts, models))
    chance = special.expit(strength[prompt, first] - strength[prompt, second])
    tied = 2 / 3 * np.minimum(chance, 1 - chance)
    is_tie = rng.random(len(prompt)) < tied
    won = rng.random(len(prompt)) < (chance - tied / 2) / (1 - tied)
    table = {"model_a": first, "model_b": second, "a_wins": np.where(is_tie, 0.5, won)}
    return Votes(table | {"prompt": prompt}, (), tuple(truth), {"design": "battles"})


def sandwich(drawn, *, clustered):
    """Logistic regression with the usual sandwich, and Holm's correction."""
    table, k = drawn.scores, len(drawn.truth)
    x = (np.eye(k)[table["model_a"]] - np.eye(k)[table["model_b"]])[:, 1:]
    beta = np.zeros(k - 1)
    for _ in range(6):
        chance = special.expit(x @ beta)
        bread = np.linalg.inv(x.T * (chance * (1 - chance)) @ x)
        beta += bread @ x.T @ (table["a_wins"] - chance)
    scores = x * (table["a_wins"] - chance)[:, None]
    if clustered:
        scores = np.add.reduceat(scores, np.unique(table["prompt"], return_index=True)[1])
    n = len(scores)
    cov, beta = np.pad(bread @ scores.T @ scores @ bread * n / (n - 1), (1, 0)), np.append(0, beta)
    a, b = np.triu_indices(k, 1)
    error = np.sqrt(cov[a, a] + cov[b, b] - 2 * cov[a, b])
    t = (beta[a] - beta[b]) / error
    shown = nofluke.stats.adjust(2 * stats.t.sf(np.abs(t), n - 1)) <= ALPHA
    wins = np.where(t > 0, [a, b], [b, a]).T[shown]
    return drawn.finding(wins, 2 * ELO * error[0] * stats.t.isf(ALPHA / 2, n - 1))


def at_the_margin(rng, effect):
    return votes(4, 20, 20, rng, effect - 0.4, suiting=0)


def gated(drawn):
    return passing(bool(nofluke.gate(drawn.table(), candidate=0, baseline=1, margin=0.4 * ELO)))


def head_to_head(rng, n):
    won = 1.0 * (rng.random(n) < special.expit(50 / ELO))
    return Votes(
        {"model_a": ["0"] * n, "model_b": ["1"] * n, "a_wins": won},
        (),
        (),
        {"first": "model_a", "second": "model_b"},
    )


METHODS = {
    OURS: our_verdicts,
    "votes as independent": partial(sandwich, clustered=False),
    "usual cluster sandwich": partial(sandwich, clustered=True),
}
SCENARIOS = [
    *(
        Scenario(name=f"Battles: {name}", error="false wins", effect=e, draw=draw, methods=METHODS)
        for name, draw, e in (
            ("8 models, 30 prompts", partial(votes, 8, 30, 40), 0.7),
            ("50 models, 13 prompts", partial(votes, 50, 13, 250), 2.0),
            ("8 models, 30 uneven prompts", partial(votes, 8, 30, 40, uneven=True), 0.9),
            ("20 models, 13 prompts with a hub each", partial(votes, 20, 13, 150, hubs=True), 1.5),
            ("5 models, 150 prompts that never repeat", partial(votes, 5, 150, 1), 1.2),
        )
    ),
    Scenario(
        name="Gate, battles, 4 models, 20 prompts",
        error="passes",
        effect=0.4,
        draw=at_the_margin,
        methods={OURS: gated},
    ),
]
PLANS = [
    Planned(
        "battles, 50 Elo points",
        partial(nofluke.plan, design="battles", difference=50),
        head_to_head,
    )
]
