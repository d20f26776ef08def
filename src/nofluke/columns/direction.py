"""Whether higher or lower scores are better, and whether that is known."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import HIGHER_METRICS, LOWER_METRICS, word_set
from nofluke.columns.request import Request
from nofluke.columns.vocabulary import words
from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.table import Table
from nofluke.table.table import folded

# Unlike the metrics' own names, these words also name models, so they speak only of direction.
_BAD = word_set(
    # errors and distances
    "distance dist divergence kl kld js jsd mmd emd wasserstein hausdorff hd assd asd msd chamfer "
    "levenshtein hamming ade fde epe mpjpe ate rpe absrel rmsd residual residuals deviation "
    "discrepancy distortion gap rmspe wape wmape mdae medae maape nmae nrmse nmse rrmse rae rse "
    "rmsse wrmsse wql mwql pinball nlpd ce bce xent mce bpd aic bic fpe sse rss inertia penalty "
    "owa msis winkler aepe ergas wis qlike ape "
    # generative models, speech and optimisation
    "lpips dists kid fvd fad niqe brisque mcd der per ser ber eer dcf gd igd epsilon spread "
    "gspread spacing nhv makespan tardiness "
    # rates of bad things
    "fpr fnr fdr far frr fp fn false miss missed misses wrong incorrect mistakes fail failed "
    "failure failures crash crashes timeout timeouts collision collisions violation violations "
    "defect defects hallucination hallucinations hallucinated toxicity toxic harm harmful "
    "harmfulness unsafe bias jailbreak leakage forgetting disparity unfairness regressions invalid "
    "drop degradation "
    # what a run takes
    "ms millis milliseconds sec secs minutes hours walltime elapsed delay ttft tpot memory ram "
    "vram flops gflops energy emissions price usd overhead wait waiting queue "
    "fehler fehlerrate fehlerquote verlust laufzeit dauer erreur perte erro errore pérdida ошибка "
    "误差 错误率 损失"
)
_GOOD = word_set(
    "accuracies accs ap map aupr aucpr aucroc rocauc prauc vus miou jaccard dsc sensitivity "
    "specificity tpr tnr ppv npv fscore fmeasure fbeta bacc hit hits hr dcg rr bpref rprec chrf "
    "meteor comet bertscore bleurt cider spice sacrebleu rougel rougelsum pearson spearman "
    "kendall correlation corr similarity agreement concordance cindex nmi ami ari silhouette "
    "purity snr sdr pesq stoi mos elo hv hypervolume rewards returns ret rew wins winrate "
    "throughput speedup fps qps likelihood loglikelihood elbo relevancy rsq profit sharpe quality "
    "ic icir factuality completeness coherence fluency adequacy groundedness safety "
    "faithfulness helpfulness relevance correctness güte trefferquote 精度"
)
_REVERSING = word_set("neg negative reciprocal reduction correlation free non")
_UNDOING = word_set("saved saving savings improvement skill efficiency")  # as a last word
# As part of a word that was written without a break: crossentropy, editdistance, valloss.
_BAD_ENDING = re.compile(
    r"(\w\w|^)(loss|error|entropy|distance|perplexity|latency|rmse)(rate)?$"
    r"|(fit|predict|train|test|inference|cpu)(ing)?time$|memoryusage$"
)
_PLAIN_SCORE = word_set(
    "score scores main test val eval dev mean avg average final overall normalized normalised "
    "human fold cv seed run per all"
)


def named_direction(name: str) -> tuple[bool, bool] | None:
    """Whether the name says that higher is better, and whether it is sure; None if it is silent."""
    if "↑" in name or "↓" in name:
        return "↑" in name, True
    found = _telling_words(name)
    if found == ["ep"]:  # the epsilon indicator, though in a longer name an episode
        return False, True
    if re.search(r"(\bper |/ ?)(s|sec|second)\b", name.casefold().replace("_", " ")):
        return True, True  # a speed
    votes = [vote for word in found if (vote := _vote(word)) is not None]
    is_undone = not _UNDOING.isdisjoint([word for word in found if word != "score"][-1:])
    if (is_undone or not _REVERSING.isdisjoint(found)) and "false" not in found:
        if "likelihood" in "".join(found):
            return False, True
        if not all(votes):
            return True, True
    if not votes:
        is_plain = bool(found) and _PLAIN_SCORE.issuperset(found) and "score" in "".join(found)
        return (True, True) if is_plain else None
    if not LOWER_METRICS.isdisjoint(found) and not HIGHER_METRICS.isdisjoint(found):
        raise Question(
            f"The name '{name}' does not settle which way is better.",
            [Choice({"higher_is_better": higher}) for higher in (True, False)],
        )
    # The last word says what is measured, as in similarity_loss and toxicity_f1.
    return votes[-1], len(set(votes)) == 1 and "attack" not in found


def by_company(score: str, others: Iterable[str]) -> bool | None:
    """SP is a front's spread beside the other indicators of fronts, and elsewhere specificity."""
    is_spread = folded(score) == "sp" and not {"igd", "gd", "hv"}.isdisjoint(map(folded, others))
    return False if is_spread else None


def names_a_score(name: str) -> bool:
    return any(_vote(word) is not None for word in words(name))


def is_a_score(name: str) -> bool:
    """Whether the name is a score's and nothing more: chrF, but not wmt_chrF."""
    found = vocabulary.telling_words(name)
    return bool(found) and all(_vote(word) is not None or word in ("tp", "tn") for word in found)


def go_both_ways(names: Iterable[str]) -> bool:
    """Whether some are of scores that should be high, and others low."""
    return {(True, True), (False, True)} <= set(map(_reading, names))


def says_lower(name: str) -> bool:
    return _reading(name) == (False, True)


def direction_of(score: str, source: str) -> tuple[bool, bool]:
    """By the score's name or, where that says only 'value' or nothing, by the file's."""
    if said := named_direction(score):
        return said
    if vocabulary.is_neutral(score) and (
        said := _reading(re.sub(r"\.\w+\b|time.?series", " ", source))
    ):
        return said[0], all(said)
    return True, False


def file_words(table: Table) -> str:
    """The file's name, or what several files' names share: rmse in svm_rmse and knn_rmse."""
    names = [words(path.stem) for path in table.inputs if isinstance(path, Path)]
    if len(names) < 3:
        return table.source
    return " ".join(word for word in names[0] if all(word in other for other in names))


def direction_guess(score: str, higher_is_better: bool) -> Guess:
    way, other = ("higher", "lower")[:: 1 if higher_is_better else -1]
    return Guess(
        code="direction_assumed",
        message=f"Nothing settles which way {score} is better, and {way} was assumed. For the "
        f"other way, pass {option('direction', {score: other})}.",
        about="direction",
        taken=way,
        remedy=option("direction", {score: way}),
    )


def settled_direction(
    request: Request, names: Iterable[str], others: Iterable[str], known: bool | None = None
) -> bool | None:
    """For the score with these `names`: by --direction, by --higher-is-better, or as `known`.

    --direction may speak of `others` too.
    """
    stated = request.direction
    if not isinstance(stated, Mapping):
        pairs = [str(text).rpartition("=")[::2] for text in as_list(stated or None)]
    else:
        pairs = list(stated.items())
    own, said = list(names), set()
    for name, way in pairs:
        checks.one_of(str(way).casefold(), ("lower", "higher"), f"The way in {option('direction')}")
        if not name or any(_is_called(each, name) for each in own):
            said.add(way.casefold() == "higher")
        elif not any(_is_called(each, name) for each in others):
            raise NoflukeError(
                f"{option('direction')} names '{name}', but the score is called '{own[0]}'."
            )
    if len(said) > 1:
        raise NoflukeError(f"{option('direction')} gives both ways for '{own[0]}'. Give one.")
    ways = (*said, request.higher_is_better, known)
    return next((bool(way) for way in ways if way is not None), None)


def _is_called(column: str, name: str) -> bool:
    return f".{folded(column)}".endswith(f".{folded(str(name))}")


def _reading(name: str) -> tuple[bool, bool] | None:
    try:
        return named_direction(name)
    except Question:
        return None


def _telling_words(name: str) -> list[str]:
    """In 'reward per hour' and 'recall at 1% FPR', what follows per or at is only a condition."""
    found = list(words(name.replace("@", " at ")))
    for word in ("per", "at"):
        if word in found[1:] and any(_vote(w) is not None for w in found[: found.index(word, 1)]):
            found = found[: found.index(word, 1)]
    # Rank IC and Rank-1 are no ranks, as a mean rank is.
    if "rank" in found[:-1] and not vocabulary.is_metric(name.replace("1", "one")):
        after = found[found.index("rank") + 1]
        found = [word for word in found if word != "rank" or after in ("of", "by", "on", "in")]
    return [word for word in found if word != "per" or found[-1] == word]


def _vote(word: str) -> bool | None:
    if word in HIGHER_METRICS or word in _GOOD:
        return True
    return False if word in LOWER_METRICS or word in _BAD or _BAD_ENDING.search(word) else None
