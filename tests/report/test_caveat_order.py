from pathlib import Path

from nofluke import Caveat
from nofluke.report import caveats
from nofluke.report.document import Document, Paragraph


def shown(*codes, full=False):
    given = tuple(Caveat(code=code, message=code) for code in codes)
    document = Document(
        title="", facts=(), answer="", caveats=given, methods=Paragraph() if full else None
    )
    ranked = caveats.with_ranked_caveats(document)
    return [text for _, text in ranked.facts], [caveat.code for caveat in ranked.caveats]


def test_the_gravest_comes_first_and_only_remarks_give_way():
    codes = "lost_to_correction", "totals_left_out", "few_runs", "mixed_units"
    assert shown(*codes) == (["totals_left_out"], ["mixed_units", "few_runs"])
    assert shown(*codes[:2]) == ([], ["totals_left_out", "lost_to_correction"])
    assert len(shown(*codes, "no_variation")[1]) == 3
    assert len(shown(*codes, full=True)[1]) == 4


def test_the_ranked_codes_exist():
    surface = (Path(__file__).parents[1] / "surface.txt").read_text("utf-8").splitlines()
    ranked = (*caveats.GRAVE, *caveats.ACCOUNTS, *caveats.REMARKS)
    assert [code for code in ranked if f"caveat {code}" not in surface] == []
