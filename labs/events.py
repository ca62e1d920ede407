"""Two events on one die or two: how "given" shrinks the space, and what independence means."""

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    Choice,
    Frame,
    Lab,
    Panel,
    Toggle,
    Use,
    exact,
    number,
)

# Each event's words, and BPL that is 1 for its outcomes.
EVENTS = {
    "die": {
        "even": ("even", "0=2|x"),
        "odd": ("odd", "1=2|x"),
        "high": ("at least 4", "x≥4"),
        "low": ("at most 2", "x≤2"),
        "prime": ("prime", "x∊2 3 5"),
        "six": ("a six", "x=6"),
    },
    "dice": {
        "seven": ("the sum is 7", "7=x+y"),
        "eight": ("the sum is 8", "8=x+y"),
        "high": ("the sum is at least 10", "10≤x+y"),
        "doubles": ("the dice match", "x=y"),
        "first-even": ("the first is even", "0=2|x"),
        "first-six": ("the first is a six", "x=6"),
        "any-six": ("either is a six", "6=x⌈y"),
    },
}
SPACES = {"die": "x←1↦6 ⋄ p←6⍴1r6", "dice": "x←6#1↦6 ⋄ y←36⍴1↦6 ⋄ p←36⍴1r36"}
QUESTIONS = "PA←p prob A ⋄ PB←p prob B ⋄ both←p prob A∧B\nconditional←(p given B) prob A"


def event(name: str, space: str, default: str) -> Choice:
    options = {key: EVENTS[space][key][0] for key in (default, *EVENTS[space])}
    return Choice(name, f"event {name[0].upper()}", options, when=("space", space))


class Events(Lab):
    title = "Does knowing B change the chance of A?"
    modules = ("chance",)
    controls = (
        Choice("space", "roll", {"die": "one die", "dice": "two dice"}),
        Toggle("given", "given B: keep only its outcomes"),
        event("a", "die", "even"),
        event("b", "die", "high"),
        event("a2", "dice", "seven"),
        event("b2", "dice", "first-even"),
    )
    use = Use("p f [A B]", "one number, P(A|B)", across=("a", "b", "a2", "b2", "space"))

    def also_try(self) -> None:
        """On a fair die, counting outcomes does as well as adding their probabilities."""
        loaded = {"p": [0.1, 0.1, 0.1, 0.1, 0.2, 0.4], "A": [0.0, 1] * 3, "B": [0.0, 0, 0, 1, 1, 1]}
        self.yours(self.scope.run("(p given B) prob A", **loaded), **loaded)

    def frame(self) -> Frame:
        space = self["space"]
        names = ("a", "b") if space == "die" else ("a2", "b2")
        (a_words, a_code), (b_words, b_code) = (EVENTS[space][self[name]] for name in names)
        code = f"{SPACES[space]}\nA←{a_code} ⋄ B←{b_code}\n{QUESTIONS}"
        a, b, pa, pb, both, conditional = self.run(code, "A B PA PB both conditional")
        a, b = a.astype(bool), b.astype(bool)

        bars = Panel(
            "Before and after learning B",
            x=(-0.6, 1.6),
            y=(0, 1.15),
            xticks={0: "P(A)", 1: "P(A | B)"},
            ylabel="probability",
            grows=True,
        )
        bars.bars([0, 1], [pa, conditional], BLUE, width=0.6, shade=0.35)
        for x, value in enumerate((pa, conditional)):
            bars.text(x, float(value) + 0.09, exact(value), size=11)
        if self.student:
            yours = self.yours(conditional, p=np.full(len(a), 1 / len(a)), A=1.0 * a, B=1.0 * b)
            bars.dots(
                1, np.nan if yours is None else yours, PURPLE, marker="x", size=9, label=self.student.name
            )

        independent = both == pa * pb
        sign = "=" if independent else "≠"
        formulas = [
            rf"P(A | B) = \frac{{P(A ∩ B)}}{{P(B)}} = \frac{{{exact(both)}}}{{{exact(pb)}}} = "
            f"{exact(conditional)} ≈ {number(conditional)}",
            f"P(A) P(B) = {exact(pa)} × {exact(pb)} = {exact(pa * pb)} {sign} P(A ∩ B)",
        ]
        verdict = (
            f"leaves the chance of A at {exact(pa)}, so they are independent"
            if independent
            else f"moves the chance of A from {exact(pa)} to {exact(conditional)}, so they are dependent"
        )
        description = (
            f"A is “{a_words}” and B is “{b_words}”. B holds {b.sum()} of the {len(b)} outcomes, "
            f"and A holds {(a & b).sum()} of those. Learning B {verdict}."
        )
        return Frame([outcomes(a, b, self["given"]), bars], formulas, description)


def outcomes(a: np.ndarray, b: np.ndarray, given: bool) -> Panel:
    title = "Given B: its outcomes are all that is left" if given else "All the outcomes"
    faces = {face: str(face) for face in range(1, 7)}
    if len(a) == 6:
        x, y, size = np.arange(1, 7), np.full(6, 3.5), 17
        panel = Panel(title, x=(0.45, 6.55), y=(1.6, 5.4), bare=True)
        for face in faces:
            panel.text(face, 4.35, str(face), INK if b[face - 1] or not given else GREY, size=13)
    else:
        x, y, size = np.repeat(np.arange(1, 7), 6), np.tile(np.arange(1, 7), 6), 10
        panel = Panel(title, (0.45, 6.55), (0.45, 6.55), "first die", "second die", faces, faces)
    cells = np.column_stack(np.broadcast_arrays(x - 0.45, y - 0.45, 0.9, 0.9))
    possible = b if given else np.ones_like(b)
    panel.boxes(cells[possible & ~b], PALE, shade=0.1)
    panel.boxes(cells[b], ORANGE, shade=0.15, hatch="///", label="in B")
    panel.dots(x[a & possible], y[a & possible], BLUE, size=size, label="in A")
    return panel
