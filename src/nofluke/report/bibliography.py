"""The works that reports cite, which references.toml lists, and how a paragraph cites them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Literal

from nofluke.core.errors import listing
from nofluke.report.document import Cite, Document, Paragraph


@dataclass(frozen=True, kw_only=True)
class Reference:
    key: str
    authors: str  # as in BibTeX: "Iman, R. L. and Davenport, J. M."
    year: int
    title: str
    venue: str  # the journal, proceedings, publisher or university
    kind: Literal["article", "inproceedings", "book", "phdthesis", "misc"] = "article"
    volume: int | None = None
    number: int | None = None
    pages: str = ""
    doi: str = ""

    @property
    def who(self) -> str:
        """'Holm', 'Iman and Davenport' or 'Agarwal et al.'"""
        surnames = [author.partition(",")[0] for author in self.authors.split(" and ")]
        return " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."

    @property
    def label(self) -> str:
        return f"{self.who}, {self.year}"

    @property
    def entry(self) -> str:
        """The line in a list of references."""
        volume = f" {self.volume}" if self.volume else ""
        number = f"({self.number})" if self.number else ""
        pages = f", {self.pages}" if self.pages else ""
        venue = f"PhD thesis, {self.venue}" if self.kind == "phdthesis" else self.venue
        title = self.title if self.title.endswith("?") else f"{self.title}."
        authors = listing(self.authors.split(" and "), most=20)
        return f"{authors} ({self.year}). {title} {venue}{volume}{number}{pages}."


@cache
def bibliography() -> dict[str, Reference]:
    import tomllib  # a plain comparison cites nothing

    entries = tomllib.loads(files(__package__).joinpath("references.toml").read_text("utf-8"))
    return {key: Reference(key=key, **fields) for key, fields in entries.items()}


def passages(paragraph: Paragraph) -> Iterator[tuple[str, list[Reference]]]:
    """Each stretch of text with the works cited after it, which share one pair of brackets."""
    text = ""
    for is_citation, parts in groupby(paragraph.parts, lambda part: isinstance(part, Cite)):
        if is_citation:
            keys = dict.fromkeys(part.key for part in parts if isinstance(part, Cite))
            yield text.rstrip(" "), [bibliography()[key] for key in keys]
            text = ""
        else:
            text = "".join(map(str, parts))
    yield text, []


def cited_in(document: Document) -> list[Reference]:
    blocks = [*(b for section in document.sections for b in section.blocks), document.methods]
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    cited = {work for each in paragraphs for _, works in passages(each) for work in works}
    return sorted(cited, key=lambda work: (work.authors.casefold(), work.year, work.key))
