import re
import unicodedata
from pathlib import Path

import nofluke
from nofluke.report.bibliography import bibliography, passages
from nofluke.report.document import Cite, Paragraph


def test_every_key_in_the_source_is_in_the_bibliography():
    sources = (path.read_text("utf-8") for path in Path(nofluke.__file__).parent.rglob("*.py"))
    keys = {key for text in sources for key in re.findall(r'"([a-z]{3,}[12][089]\d\d)"', text)}
    assert "holm1979" in keys
    assert keys - bibliography().keys() == set()


def test_a_key_is_the_first_author_and_the_year():
    for key, work in bibliography().items():
        surname = unicodedata.normalize("NFD", work.authors.partition(",")[0].replace("ı", "i"))
        assert key == re.sub("[^a-z]", "", surname.lower()) + str(work.year)


def test_an_entry_and_its_labels():
    works = bibliography()
    assert works["holm1979"].entry == (
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
        "Scandinavian Journal of Statistics 6(2), 65–70."
    )
    assert works["iman1980"].label == "Iman and Davenport, 1980"
    assert works["agarwal2021"].label == "Agarwal et al., 2021"


def test_neighbouring_citations_share_brackets():
    text = Paragraph("One ", "test ", Cite("holm1979"), Cite("dunn1961"), Cite("holm1979"), ".")
    found = [(words, [work.key for work in works]) for words, works in passages(text)]
    assert found == [("One test", ["holm1979", "dunn1961"]), (".", [])]
