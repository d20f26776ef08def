"""Steps of EM. Both sides start from the same parameters, and our time includes all our setup."""

import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.speed.race import Race
from nofluke import mixture

STEPS = 30

# One R process serves every run, so that starting R and reading the data are not on its clock.
_MCLUST = """
suppressMessages(library(mclust))
given <- commandArgs(TRUE)
x <- readBin(given[1], "double", file.size(given[1]) / 8)
numbers <- as.numeric(given[-1])
variance <- list(modelName = "V", d = 1, G = 3, sigmasq = rep(numbers[2], 3))
start <- list(pro = rep(1 / 3, 3), mean = numbers[3:5], variance = variance)
z <- estepV(x, start)$z
orders <- file("stdin", "r")
cat("ready\\n")
while (length(readLines(orders, 1))) {
  found <- meV(x, z, control = emControl(tol = 0, itmax = numbers[1]), warn = FALSE)
  cat(format(found$loglik, digits = 17), "\\n")
  flush(stdout())
}
"""


def problem(n, d, k):
    """Data, our fit of them, and a function that gives the parameters from which it starts."""
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 1.5, (k, d)) if d > 1 else 3.0 * np.arange(k)[:, None]
    x = rng.normal(centres[rng.integers(k, size=n)])
    fit = partial(mixture.fit, x, k, init_means=centres + rng.normal(0, 0.5, (k, d)), tol=0)
    return x, partial(fit, max_iter=STEPS), partial(fit, max_iter=0)


def scikit_learn_from(start):
    k, d = start.means.shape
    precisions = np.linalg.inv(start.covariances)
    return GaussianMixture(
        k,
        covariance_type="full" if d > 1 else "diag",  # in one column, the same model but quicker
        tol=0,
        reg_covar=0,
        max_iter=STEPS,
        init_params="random_from_data",  # its cheapest, and overridden by these three
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=precisions if d > 1 else precisions[:, 0],
    )


def against_scikit_learn(n, d, k, target, times=1) -> Race:
    x, ours, start = problem(n * times, d, k)
    peer = cache(lambda: scikit_learn_from(start()))

    def theirs():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return peer().fit(x)

    return Race(
        name=f"{STEPS} EM steps, {n:,} × {d}, {k} components",
        peer="scikit-learn",
        target=target,
        prepare=peer,
        ours=ours,
        theirs=theirs,
        agree=lambda ours, theirs: np.isclose(ours.log_likelihood, n * theirs.score(x), rtol=1e-10),
    )


def mclust_from(x, start):
    numbers = map(str, [STEPS, start.covariances[0, 0, 0], *start.means[:, 0]])
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "x"), Path(folder, "race.R")
        x.tofile(data)
        script.write_text(_MCLUST)
        # R ends when its input closes, as this process does.
        r = subprocess.Popen(
            ["Rscript", script, data, *numbers],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        r.stdout.readline()
    return r


def against_mclust(times=1) -> Race:
    x, ours, start = problem(1_000_000 * times, 1, 3)
    r = cache(lambda: mclust_from(x, start()))

    def theirs():
        print(file=r().stdin, flush=True)
        return float(r().stdout.readline())

    return Race(
        name=f"{STEPS} EM steps, 1,000,000 × 1, 3 components",
        peer="R's mclust",
        target=10,
        prepare=r,
        ours=ours,
        theirs=theirs,
        agree=lambda ours, theirs: np.isclose(ours.log_likelihood, theirs, rtol=1e-10),
    )


def has_mclust():
    loading = ["Rscript", "-e", "library(mclust)"]
    return shutil.which("Rscript") and subprocess.run(loading, capture_output=True).returncode == 0


RACES = [
    partial(against_scikit_learn, 1_000_000, 1, 3, target=42),
    partial(against_scikit_learn, 200_000, 8, 8, target=16),
]
if has_mclust():
    RACES.insert(1, against_mclust)
else:
    print("Skipping the race with mclust: it needs Rscript and that package.", file=sys.stderr)
