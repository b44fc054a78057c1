"""Run a fuzzer: one of `checks.py` under Atheris, or one of `src/` under cargo-fuzz.

    python fuzz/run.py pgn -max_total_time=600
    python fuzz/run.py pgn fuzz/artifacts/pgn/crash-...

Options are libFuzzer's. A file in their place is run once, to see a finding again.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hive_core", "checks"]):
    from checks import TARGETS
    from seeds import SEEDS

FOLDER = Path(__file__).resolve().parent
# Coverage can't see into a regular expression, so the words that they wait for are given.
RARE_WORDS = """pass Pass Resign OfferDraw AcceptDraw DeclineDraw Edit Reset Drop PMove MoveDone
    InProgress NotStarted Draw WhiteWins BlackWins 1-0 0-1 1/2-1/2 &#125; &#10; &#65279; !? $1 ...
    (; ----- null true -1 1e999 4294967296 \ufeff \xa0 \x85 \u2028 \u201c \u0130 \u017f \u0663
    Swap WinOnTime resign offer-draw accept-draw decline-draw [%mark [%variation ( ) 1A 2Z hive1:
    Position uhp= %3B"""


def prepare(name: str) -> list[str]:
    """Write the seeds and the dictionary, and give libFuzzer's arguments for them."""
    corpus, artifacts = FOLDER / "corpus" / name, FOLDER / "artifacts" / name
    corpus.mkdir(parents=True, exist_ok=True)
    artifacts.mkdir(parents=True, exist_ok=True)
    words: Counter[str] = Counter()
    for number, seed in enumerate(SEEDS[name]()):
        if isinstance(seed, str):
            words.update(set(re.findall(r"[A-Za-z_+]{2,24}[0-9]?|[^\w\s]{1,3}", seed)))
        (corpus / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    chosen = [*dict(words.most_common(200)), *filter(None, re.split("[ \n]", RARE_WORDS))]
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in chosen)
    dictionary = corpus.with_suffix(".dict")
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    # Steps and edits cost far more by the byte than text does.
    options = (
        [f"-dict={dictionary}", "-max_len=3000"] if words else ["-len_control=0", "-max_len=300"]
    )
    return [str(corpus), f"-artifact_prefix={artifacts}/", "-timeout=10", *options]


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(f"usage: run.py {{{','.join(SEEDS)}}} [libFuzzer's options]")
    program, name, *options = sys.argv
    if all(option.startswith("-") for option in options):
        options = [*prepare(name), *options]
    if name not in TARGETS:
        # Tracing comparisons slows the generator, and guides only readers of text.
        flags = ["--no-trace-compares"] if name in ("weights", "move_sequence") else []
        cargo = ["cargo", "+nightly", "fuzz", "run", f"--fuzz-dir={FOLDER}", *flags, name]
        sys.exit(subprocess.call([*cargo, options[0], "--", *options[1:]]))
    atheris.Setup([program, *options], TARGETS[name])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
