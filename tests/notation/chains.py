"""Reads cases/reasons.txt and cases/derivations.txt: valid chains, each with slips that spoil it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from bpl_kernel.notation.fields import kinds_in


@dataclass(frozen=True)
class Chain:
    """`bad` is the line of a proof, or the step of a derivation, that is the first to fail."""

    name: str
    text: str
    claim: str = ""
    given: tuple[str, ...] = ()
    symbols: dict[str, str] = field(default_factory=dict)
    bad: int | None = None


def chains(name):
    blocks = (Path(__file__).with_name("cases") / f"{name}.txt").read_text("utf-8").strip().split("\n\n")
    return [chain for at, block in enumerate(blocks, 1) for chain in _with_twins(f"{name}-{at}", block)]


def _with_twins(name, block):
    def fields(label):
        return re.findall(rf"^{label}: (.*)$", block, re.MULTILINE)

    lines = [line for line in block.split("\n") if not re.match(r"(claim|given|symbols|slip \d+): ", line)]
    chain = Chain(
        name,
        "\n".join(lines),
        "".join(fields("claim")),
        tuple(fields("given")),
        kinds_in("".join(fields("symbols"))),
    )
    yield chain
    for bad, old, new in re.findall(r"^slip (\d+): (.*) → ?(.*)$", block, re.MULTILINE):
        start = sum(len(line) + 1 for line in lines[: int(bad) - 1]) if chain.claim else 0
        at = chain.text.index(old, start)
        text = chain.text[:at] + new + chain.text[at + len(old) :]
        yield replace(chain, name=f"{name}: {new}", text=text, bad=int(bad))
