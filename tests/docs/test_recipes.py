"""The diffs of docs/architecture.md apply to the source, and the parts that they add work."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import onoma

ROOT = Path(__file__).parents[2]
CONFIG = 'preset = "fast"\nencoder = { kind = "pooling" }\nhead = { kind = "smoothed" }'
PROGRAM = """
import json, onoma
onoma.write(onoma.read("people.jsonl"), "people.spans")
docs = list(onoma.read("people.spans", format="spans"))
onoma.train(docs, config="own.toml", epochs=8).save("model")
model = onoma.load("model")
doses = onoma.load("en-doses").tag("Take 20 mg").entities
print(json.dumps([model.card.head.kind, onoma.evaluate(model, docs).f1, doses[0].value]))
"""


def apply(diff, package):
    """A change that has only added lines goes at the end of its file."""
    for name, body in re.findall(r"^--- (.*)\n((?:(?!--- ).*\n)*)", diff, re.MULTILINE):
        old, new = (
            "\n".join(line[1:] for line in body.splitlines() if line[0] != other) for other in "+-"
        )
        path = package / name
        path.parent.mkdir(exist_ok=True)
        code = path.read_text("utf-8") if path.exists() else ""
        assert not old or code.count(old) == 1, f"{name} does not have, just once: {old}"
        path.write_text(code.replace(old, new) if old else f"{code}\n{new}\n", "utf-8")


def test_an_encoder_a_head_a_format_and_a_pack(people, model, tmp_path):
    model.tag("Compiled code is then copied with the rest.")
    package = shutil.copytree(Path(onoma.__file__).parent, tmp_path / "onoma")
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    for diff in re.findall(r"(?s)```diff\n(.*?)```", page):
        apply(diff, package)
    (tmp_path / "own.toml").write_text(CONFIG)
    onoma.write(people, tmp_path / "people.jsonl")
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path)
    head, f1, dose = json.loads(output)
    assert (head, dose) == ("smoothed", 20)
    assert f1 > 0.9
