"""Public data and recorded answers, which have their own licences and live beside the checkout."""

import json
import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        # In CI a skip would hide that nothing was checked against an outside reference.
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"needs the public data file ../shared/{relative}")
    return path


def r_answers():
    return json.loads(shared("reference/r_answers.json").read_text())
