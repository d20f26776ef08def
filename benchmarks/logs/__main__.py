"""Logs written by the real lm-evaluation-harness and Inspect, against the figures they print.

    pip install lm-eval==0.4.13 inspect-ai==0.3.298    # in any environment
    python -m benchmarks.logs [that environment's python]

Each figure must be nofluke's estimate, or else stand in a note that says why it is not.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import nofluke


def outcome(folder, case):
    result = nofluke.compare([folder / path for path in case["paths"]], **case["options"]).to_dict()
    ours = sorted(model["estimate"] for model in result["models"])
    printed = sorted(case["figures"])
    notes = " ".join(c["message"] for c in result["caveats"] if c["code"] == "log_mismatch")
    if len(ours) != len(printed) or result["unit"] != case["unit"]:
        verdict = f"WRONG: {len(ours)} models, by {result['unit']}"
    elif all(abs(a - b) < 1e-9 for a, b in zip(ours, printed, strict=True)):
        verdict = "Equal"
    elif all(f"({figure:.4g} in the log" in notes for figure in printed):
        verdict = "Differs, and says so"
    else:
        verdict = "WRONG"
    shown = (", ".join(f"{value:.4f}" for value in values) for values in (printed, ours))
    return [case["tool"], case["name"], *shown, verdict]


def main():
    python = sys.argv[1] if len(sys.argv) > 1 else sys.executable
    rows = []
    for script in ("write_lm_eval.py", "write_inspect.py"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            writer = Path(__file__).with_name(script)
            subprocess.run([python, writer], cwd=folder, check=True, stdout=sys.stderr)
            cases = json.loads((folder / "cases.json").read_text())
            rows += [outcome(folder, case) for case in cases]
    print("| Tool | Case | The tool's figures | nofluke's | Result |\n|---|---|--:|--:|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    return any(row[-1].startswith("WRONG") for row in rows)


if __name__ == "__main__":
    sys.exit(main())
