"""A whole comparison of battles, against evalica's bare fit."""

import evalica
import numpy as np
import polars as pl
from scipy import special

import nofluke
from benchmarks.speed.race import Race

BATTLES, MODELS = 1_000_000, 100


def leaderboard(times=1) -> Race:
    rng, rows = np.random.default_rng(0), BATTLES * times
    first = rng.integers(MODELS, size=rows)
    second = (first + rng.integers(1, MODELS, size=rows)) % MODELS
    won = rng.random(rows) < special.expit((second - first) / 50)
    outcome = np.where(rng.random(rows) < 0.2, 2, 1 - won)
    names = pl.Series([f"model-{model}" for model in range(MODELS)])
    frame = pl.DataFrame(
        {
            "model_a": names.gather(first),
            "model_b": names.gather(second),
            "winner": pl.Series(["model_a", "model_b", "tie"]).gather(outcome),
        }
    )
    kinds = [evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw]
    theirs = frame["model_a"].to_list(), frame["model_b"].to_list(), [kinds[i] for i in outcome]

    def agree(ours, fitted):
        logs = np.log(fitted.scores[[model.name for model in ours.models]].to_numpy())
        elo = 1000 + 400 / np.log(10) * (logs - logs.mean())
        return np.allclose(elo, [model.estimate for model in ours.models], atol=0.1)

    return Race(
        name=f"{rows:,} battles, {MODELS} models, all pairs",
        peer="evalica",
        target=2,
        ours=lambda: nofluke.compare(frame),
        theirs=lambda: evalica.bradley_terry(*theirs),
        agree=agree,
    )


RACES = [leaderboard]
