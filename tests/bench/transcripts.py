"""Any amount of transcripts, made from the public samples by giving each copy fresh ids."""

import json
import random
import re
from pathlib import Path

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "transcripts"

# The first eight characters of a UUID, or of what follows an API id's prefix.
ID_START = re.compile(
    r"(?<![0-9a-z])([0-9a-f]{8})(?=-[0-9a-f]{4}-[0-9a-f]{4}-)"
    r"|(?:(?<=msg_01)|(?<=toolu_01)|(?<=call_)|(?<=req_011))([0-9A-Za-z]{8})(?=[0-9A-Za-z]{8})"
    r"|(parent|child)(?=-session)"
)


class Template:
    """A text, cut at its ids."""

    def __init__(self, text: str) -> None:
        parts = ID_START.split(text)
        self.between = parts[::4]
        self.ids = [a or b or c for a, b, c in zip(*(parts[i::4] for i in (1, 2, 3)), strict=True)]

    def fill(self, fresh: dict[str, str], rng: random.Random) -> str:
        """`fresh` has the new id for each old one, and grows."""
        pieces = [self.between[0]]
        for old, after in zip(self.ids, self.between[1:], strict=True):
            if old not in fresh:
                fresh[old] = f"{rng.getrandbits(32):08x}"
            pieces += (fresh[old], after)
        return "".join(pieces)


def write_logs(home: Path, size: int) -> None:
    """Claude Code's and Codex's real samples, where those programs would keep them."""
    folders = {"claude-code": home / "claude/projects", "codex": home / "codex/sessions"}
    templates = [
        (folder, Template(str(path.relative_to(SAMPLES / kind))), Template(path.read_text("utf-8")))
        for kind, folder in folders.items()
        for path in sorted((SAMPLES / kind).rglob("*.jsonl"))
        if "synthetic" not in path.parts
    ]
    rng = random.Random(1)
    copy = 0
    while size > 0:
        fresh: dict[str, str] = {}
        for folder, name, text in templates:
            path = folder / f"{copy:04}-{name.fill(fresh, rng)}"
            path.parent.mkdir(parents=True, exist_ok=True)
            size -= path.write_bytes(text.fill(fresh, rng).encode())
        copy += 1


def write_export(path: Path, size: int) -> None:
    """One ChatGPT export, on one line."""
    conversation = json.loads((SAMPLES / "chatgpt/india-map-with-khargone.json").read_bytes())
    template = Template(json.dumps(conversation))
    rng = random.Random(2)
    with path.open("w") as export:
        separator = "["
        while size > 0:
            size -= export.write(separator + template.fill({}, rng))
            separator = ", "
        export.write("]")
