"""How a verdict looks in a table and in a forest plot."""

from nofluke.core.charts import IntervalRow, Tone
from nofluke.report.grid import Cell

TONES: dict[str, Tone] = {
    **dict.fromkeys(("better", "pass", "helps"), "good"),
    **dict.fromkeys(("worse", "fail", "hurts"), "bad"),
    "equivalent": "equal",
    "inconclusive": "muted",
}


def verdict_cell(verdict: str) -> Cell:
    return Cell(verdict, tone=TONES[verdict])


def verdict_row(label: str, estimate: float, low: float, high: float, verdict: str) -> IntervalRow:
    tone = TONES[verdict]
    return IntervalRow(label=label, estimate=estimate, low=low, high=high, tone=tone, note=verdict)
