"""The whole command on WMT22 translations and TREC 2003 runs, which lie beside the checkout."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.race import Race

DATA = Path(__file__).resolve().parents[3] / "shared/data"


def json_of(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def means(result):
    return sorted(model["estimate"] for model in result["models"])


def bleu() -> Race:
    reference = DATA / "text/ref.de"
    systems = sorted({*reference.parent.glob("*.de")} - {reference})
    return Race(
        name="Whole process: BLEU of four systems, all pairs, 10,000 draws",
        peer="sacrebleu --paired-ar, one baseline",
        target=2,
        ours=partial(
            json_of, "nofluke", "compare", *systems, "--labels", reference, "--metric", "bleu"
        ),
        theirs=partial(
            json_of, "sacrebleu", reference, "-i", *systems, "-m", "bleu", "--paired-ar"
        ),
        agree=lambda ours, theirs: np.allclose(
            means(ours), sorted(system["BLEU"]["score"] for system in theirs)
        ),
        sized_elsewhere=True,
    )


def rankings() -> Race:
    runs, qrels = sorted(DATA.glob("ranking/*.run")), DATA / "ranking/robust03.qrels"
    metrics = ["ndcg@10", "map", "mrr"]
    script = (
        "import sys, ranx; qrels, *runs = sys.argv[1:]; "
        "runs = [ranx.Run.from_file(run, kind='trec') for run in runs]; "
        f"found = ranx.compare(ranx.Qrels.from_file(qrels, kind='trec'), runs, {metrics}); "
        "import json; print(json.dumps(sorted(own['map'] for own in found.results.values())))"
    )

    def theirs():
        command = [sys.executable, "-c", script, qrels, *runs]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    asked = [f"--metric={metric}" for metric in metrics]
    return Race(
        name="Whole process: three ranking metrics, four runs",
        peer="ranx.compare, with its compile cache filled",
        target=8,
        ours=partial(json_of, "nofluke", "compare", *runs, "--labels", qrels, *asked),
        theirs=theirs,
        prepare=theirs,
        # ranx breaks ties unlike trec_eval.
        agree=lambda ours, theirs: np.allclose(means(ours["parts"][1]), theirs, atol=1e-3),
        sized_elsewhere=True,
    )


RACES = [bleu, rankings]
