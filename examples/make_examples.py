"""Make the example files. README.md, beside this script, says which are real and which simulated.

Run it as `python examples/make_examples.py`, with the `test` extra installed.
"""

from pathlib import Path

import numpy as np
import polars as pl
import statsmodels.api as sm
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent
MODELS = {
    "forest": RandomForestClassifier(60, random_state=0),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)),
    "knn": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "tree": DecisionTreeClassifier(random_state=0),
    "naive_bayes": GaussianNB(),
}


def tasks():
    """Classification tasks. A numeric target becomes: is it above its median?"""
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    features, target = datasets.load_diabetes(return_X_y=True)
    yield "diabetes", features, target > np.median(target)
    for name in (
        *("anes96", "cancer", "ccard", "engel", "fair", "grunfeld"),
        *("modechoice", "randhie", "scotland", "spector", "statecrime", "strikes"),
    ):
        data = getattr(sm.datasets, name).load_pandas()
        features, target = data.exog.select_dtypes("number").to_numpy(), data.endog.to_numpy()
        rows = np.random.default_rng(0).permutation(len(target))[:1000]
        yield name, features[rows], target[rows].ravel() > np.median(target)


def across_datasets():
    """Three shuffles of five-fold cross-validation, each averaged."""
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    for dataset, features, target in tasks():
        for model, estimator in MODELS.items():
            scores = cross_val_score(estimator, features, target, cv=splits).reshape(3, 5)
            for run, accuracy in enumerate(scores.mean(axis=1)):
                yield {"model": model, "dataset": dataset, "run": run, "accuracy": accuracy}


def folds():
    features, target = datasets.load_breast_cancer(return_X_y=True)
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)
    for model in ("forest", "logistic", "tree"):
        for split, accuracy in enumerate(
            cross_val_score(MODELS[model], features, target, cv=splits)
        ):
            yield {"model": model, "run": split // 10, "fold": split % 10, "accuracy": accuracy}


def digits():
    return train_test_split(*datasets.load_digits(return_X_y=True), test_size=600, random_state=0)


def runs():
    train, test, train_labels, test_labels = digits()
    for trees in (20, 40, 160):
        for seed in range(8):
            forest = RandomForestClassifier(trees, random_state=seed).fit(train, train_labels)
            accuracy = forest.score(test, test_labels)
            yield {"model": f"forest_{trees}", "seed": seed, "accuracy": accuracy}


def predictions():
    train, test, train_labels, test_labels = digits()
    for model in ("forest", "logistic", "knn", "naive_bayes"):
        predicted = clone(MODELS[model]).fit(train, train_labels).predict(test)
        for item, (label, prediction) in enumerate(zip(test_labels, predicted, strict=True)):
            yield {"model": model, "item": item, "label": label, "prediction": prediction}


def battles():
    """Each image is a prompt, and the model that gives its true digit more probability wins."""
    train, test, train_labels, test_labels = digits()
    names, rng = ("forest", "logistic", "knn", "naive_bayes"), np.random.default_rng(0)
    fitted = {name: clone(MODELS[name]).fit(train, train_labels) for name in names}
    chances = {name: model.predict_proba(test).round(1) for name, model in fitted.items()}
    for prompt, label in enumerate(test_labels[:80]):
        for _ in range(3):
            a, b = rng.choice(names, 2, replace=False)
            lead = np.sign(chances[a][prompt, label] - chances[b][prompt, label])
            winner = {1: "model_a", 0: "tie", -1: "model_b"}[lead]
            yield {"prompt": prompt, "model_a": a, "model_b": b, "winner": winner}


def forecasts():
    """Next month's sea temperature in the Pacific, for twenty years, from the months before."""
    months = sm.datasets.elnino.load_pandas().data.drop(columns="YEAR").to_numpy().ravel()
    for now in range(len(months) - 240, len(months)):
        usual = months[now % 12 : now : 12].mean()
        unusual = months[now - 1] - months[(now - 1) % 12 : now : 12].mean()
        yield {
            "month": f"{1950 + now // 12}-{now % 12 + 1:02}",
            "actual": months[now],
            "last_month": months[now - 1],
            "climatology": usual,
            "anomaly": usual + unusual,
            "damped_anomaly": usual + 0.9 * unusual,
        }


def curves():
    train, test, train_labels, test_labels = digits()
    for width in (16, 64):
        for seed in range(5):
            network = MLPClassifier((width,), learning_rate_init=0.01, random_state=seed)
            for epoch in range(1, 31):
                network.partial_fit(train / 16, train_labels, classes=range(10))
                accuracy = network.score(test / 16, test_labels)
                yield {"model": f"mlp_{width}", "seed": seed, "epoch": epoch, "accuracy": accuracy}


def judged():
    """The judge is a weak classifier, and accepts an answer that agrees with its own."""
    train, test, train_labels, test_labels = digits()
    names = ("naive_bayes", "tree", "logistic")
    answers = {name: clone(MODELS[name]).fit(train, train_labels).predict(test) for name in names}
    own = clone(MODELS["naive_bayes"]).fit(train[:600], train_labels[:600]).predict(test)
    for model, answer in answers.items():
        for item, label in enumerate(test_labels):
            gold = None if item % 4 else int(answer[item] == label)
            yield {
                "model": model,
                "item": item,
                "judge": int(answer[item] == own[item]),
                "gold": gold,
            }


def raters():
    """Five classifiers that each saw few digits."""
    train, test, train_labels, _ = digits()
    fits = {
        name: clone(model).fit(train[:100], train_labels[:100]) for name, model in MODELS.items()
    }
    answers = {name: fit.predict(test[:200]) for name, fit in fits.items()}
    for item in range(200):
        yield {"item": item} | {name: f"digit {own[item]}" for name, own in answers.items()}


def summaries():
    """The runs, as a paper would print them."""
    accuracy = pl.col("accuracy")
    by_model = pl.DataFrame(list(runs())).group_by("model", maintain_order=True)
    table = by_model.agg(accuracy=accuracy.mean().round(3), sd=accuracy.std().round(3), n=pl.len())
    yield from table.iter_rows(named=True)


def trials():
    """Two random searches for an SVM's settings, over a wide range and over a narrow one."""
    train, test, train_labels, test_labels = digits()
    rng = np.random.default_rng(0)
    for method, reach in (("wide", 4), ("narrow", 1.5)):
        for trial in range(30):
            cost, gamma = 10 ** rng.uniform(-reach, reach, 2) * (1, 0.1)
            svm = SVC(C=cost, gamma=gamma).fit(train[:400] / 16, train_labels[:400])
            accuracy = svm.score(test / 16, test_labels)
            yield {
                "method": method,
                "trial": trial,
                "C": cost,
                "gamma": gamma,
                "accuracy": accuracy,
            }


def suite():
    """Simulated: normalised returns of three agents, skewed as such returns are."""
    rng = np.random.default_rng(0)
    usual = rng.normal(-0.7, 0.5, 10)
    for agent, skill in (("base", 0), ("replay", 0.1), ("planner", 0.4)):
        for task, level in enumerate(usual + skill + rng.normal(0, 0.15, 10)):
            for seed, score in enumerate(rng.lognormal(level, 0.3, 5)):
                yield {"agent": agent, "task": f"game_{task}", "seed": seed, "score": score}


def code():
    """Simulated: ten attempts at each problem, by two models that find the same problems hard."""
    rng = np.random.default_rng(0)
    ease = rng.normal(-1, 2, 60)
    for model, skill in (("small", 0), ("large", 1)):
        for problem, odds in enumerate(np.exp(ease + skill + rng.normal(0, 0.7, 60))):
            for sample, passed in enumerate(rng.random(10) < odds / (1 + odds)):
                yield {"model": model, "problem": problem, "sample": sample, "passed": int(passed)}


def text():
    """Simulated: sentences of random words, and two systems that get some of the words wrong."""
    rng = np.random.default_rng(0)
    passage = "the old ferry leaves at noon and crosses a cold grey lake to our small town"
    words = passage.split()
    references = [rng.choice(words, rng.integers(6, 14)) for _ in range(60)]
    for name, slips in (("ref", 0), ("old", 0.25), ("new", 0.15)):
        lines = [
            " ".join(rng.choice(words) if rng.random() < slips else word for word in reference)
            for reference in references
        ]
        yield f"text/{name}.txt", lines


def search():
    """Simulated: 30 queries of 20 documents, which two systems rank by relevance plus noise."""
    rng = np.random.default_rng(0)
    grades = rng.choice(3, (30, 20), p=(0.7, 0.2, 0.1))
    relevant = zip(*grades.nonzero(), strict=True)
    yield (
        "search/test.qrels",
        [f"q{query} 0 d{doc} {grades[query, doc]}" for query, doc in relevant],
    )
    for name, noise in (("sparse", 1.5), ("dense", 1.0)):
        lines = [
            f"q{query} Q0 d{doc} {rank} {scores[doc]:.3f} {name}"
            for query, scores in enumerate(rng.normal(grades, noise))
            for rank, doc in enumerate(np.argsort(-scores)[:10], 1)
        ]
        yield f"search/{name}.run", lines


if __name__ == "__main__":
    tables = (folds, runs, summaries, predictions, forecasts, curves, battles, judged, raters)
    files = {"scores": across_datasets} | {f.__name__: f for f in (*tables, trials, suite, code)}
    for name, rows in files.items():
        pl.DataFrame(list(rows())).write_csv(HERE / f"{name}.csv", float_precision=6)
    for name, lines in (*text(), *search()):
        (HERE / name).parent.mkdir(exist_ok=True)
        (HERE / name).write_text("\n".join(lines) + "\n", "utf-8")
