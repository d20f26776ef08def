"""BLEU, chrF and the edit rates, as functions of counts that add up over segments.

sacrebleu and jiwer do the counting. The formulas are repeated here to score many resamples at once.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.extras import from_extra
from nofluke.core.questions import Choice, Question
from nofluke.stats.ratios import ratio

Segment = tuple[tuple[str, ...], str]  # its references, and a system's output

_HAN, _KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")


@dataclass(frozen=True)
class TextMetric:
    count: Callable[[Sequence[Segment]], tuple[Floats, str]]  # segments × counts, and a signature
    from_sums: Callable[[Floats], Floats]  # along the last axis


def sacrebleu_counts(kind: str, segments: Sequence[Segment]) -> tuple[Floats, str]:
    metrics = from_extra("sacrebleu", "text", kind.lower()).metrics
    tokenizer = _unspaced_script(segments) if kind == "BLEU" else None
    scorer = getattr(metrics, kind)(**({"tokenize": tokenizer} if tokenizer else {}))
    outputs = defaultdict(list)
    for place, (references, output) in enumerate(segments):
        outputs[references].append((place, scorer._preprocess_segment(output)))
    # These are the steps of sacrebleu's own significance tests, which have no public form.
    counts = {}
    for references, own in outputs.items():
        (known,) = scorer._cache_references([[reference] for reference in references])
        counts.update({at: scorer._compute_segment_statistics(text, known) for at, text in own})
    sizes = set(map(len, outputs))
    scorer.num_refs = sizes.pop() if len(sizes) == 1 else -1
    rows = np.array([counts[place] for place in range(len(segments))], float)
    return rows, f"sacrebleu {scorer.get_signature()}"


def jiwer_counts(name: str, segments: Sequence[Segment]) -> tuple[Floats, str]:
    """Edits, and the reference's length."""
    jiwer = from_extra("jiwer", "text", name)
    if any(len(references) > 1 for references, _ in segments):
        raise Question(f"{name} takes one reference.", [Choice({"metric": "ter"}, "for several")])
    if name == "wer" and _unspaced_script(segments):
        problem = "The references are in a script with no spaces between words, which wer counts."
        raise Question(problem, [Choice({"metric": "cer"})])
    align = jiwer.process_words if name == "wer" else jiwer.process_characters
    found = (align([references[0]], [output]) for references, output in segments)
    counts = [
        (f.substitutions + f.deletions + f.insertions, f.substitutions + f.deletions + f.hits)
        for f in found
    ]
    return np.array(counts, float), f"jiwer {version('jiwer')}, with case and punctuation kept"


def _unspaced_script(segments: Sequence[Segment]) -> str | None:
    """sacrebleu's tokeniser for Chinese or Japanese references. Its default would find no words."""
    text = "".join({references[0] for references, _ in segments})
    han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
    if 3 * (han + kana) <= len(text) or 10 * text.count(" ") > len(text):
        return None
    return "char" if 10 * kana > han else "zh"


def bleu(sums: Floats) -> Floats:
    """From both lengths, then the matched and all n-grams of four orders."""
    length, wanted, matched, grams = sums[..., 0], sums[..., 1], sums[..., 2:6], sums[..., 6:]
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=-1))
    brevity = np.exp(np.minimum(1 - ratio(wanted, length), 0))
    precision = ratio(smoothed, grams).prod(axis=-1) ** 0.25
    return np.asarray(100 * brevity * precision * (matched[..., 0] > 0))


def chrf(sums: Floats) -> Floats:
    """From the output's, the reference's and the matched n-grams of each order."""
    given, wanted, matched = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = ((given > 0) & (wanted > 0)).sum(axis=-1)
    precision, recall = (ratio(ratio(matched, n).sum(axis=-1), orders) for n in (given, wanted))
    return 100 * ratio(5 * precision * recall, 4 * precision + recall)


def edit_rate(scale: float, sums: Floats) -> Floats:
    edits, length = sums[..., 0], sums[..., 1]
    return scale * np.where(length > 0, ratio(edits, length), edits > 0)
