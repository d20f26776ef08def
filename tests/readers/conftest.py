import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes {path: text or JSON}, and gives the one file or else their folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path if len(files) == 1 else tmp_path

    return write
