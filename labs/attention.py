"""The causal mask, and the weights with which three attention heads read a sentence."""

import numpy as np
from numpy.typing import NDArray

from bpl_kernel.widgets import BLUE, GREY, ORANGE, Choice, Frame, Lab, Panel, Slider, Toggle, Use, number

WEIGHTS = """\
x←tokens words
S←(strength readers x) scores x     ⍝ a table of scores for each head
M←masked×causal≢x
["S":S "M":M "A":(M weights S)]"""
LENGTH = 6
SENTENCES = {"cat": "the cat saw the dog run", "hamlet": "to be or not to be", "echo": "no no no yes no yes"}
HEADS = ("the previous word", "the same word", "the first word")


class Attention(Lab):
    title = "Which words does each word read?"
    modules = ("attention",)
    controls = (
        Choice("sentence", "sentence", SENTENCES),
        Toggle("mask", "causal mask", True),
        Slider("strength", "score of a match", 0, 8, 3, step=0.25),
        Slider("reader", "reading token t", 0, LENGTH - 1, 3, step=1),
    )
    use = Use("f S", "the softmax of each row of the matrix S", across=("sentence", "mask"))

    def also_try(self) -> None:
        self.yours([[0.5, 0.5], [0.5, 0.5]], S=np.array([[1000.0, 1000], [0, 0]]))

    def frame(self) -> Frame:
        words, t = SENTENCES[self["sentence"]].split(), self["reader"]
        found = self.run(WEIGHTS, words=words, strength=self["strength"], masked=int(self["mask"]))
        scores, mask, weights = found["S"], found["M"], found["A"]

        panels = [_table("The mask M: grey is out of reach", words)]
        panels[0].boxes([_cell(*at) for at in np.argwhere(mask < 0)], GREY, shade=0.3)
        for column, added in enumerate(mask[t]):
            panels[0].text(column, -t, "−10⁹" if added < 0 else "0")
        for head, looks_for in enumerate(HEADS):
            panels.append(_table(f"Head {head} looks for {looks_for}", words))
            _draw_weights(panels[-1], weights[head], t)
            self.yours(weights[head], S=scores[head] + mask)
        for panel in panels:
            panel.boxes([(-0.5, -t - 0.5, LENGTH, 1)], ORANGE, shade=0)

        readable = mask[t] == 0
        terms = " + ".join(f"e^{{{number(score)}}}" for score in scores[0, t, readable])
        most = int(np.argmax(weights[0, t]))
        formulas = [
            r"A_{htu} = \frac{exp(S_{htu} + M_{tu})}{Σ_{u′} exp(S_{htu′} + M_{tu′})}",
            rf"A_{{0,{t},{most}}} = \frac{{e^{{{number(scores[0, t, most])}}}}}{{{terms}}}"
            f" = {number(weights[0, t, most])}",
        ]
        choices = " ".join(
            f"Head {head} {_choice(row[readable], words)}." for head, row in enumerate(weights[:, t])
        )
        description = f"Token {t}, “{words[t]}”, may read {readable.sum()} of the {LENGTH} tokens. {choices}"
        return Frame(panels, formulas, description)


def _cell(row: int, column: int, side: float = 1) -> tuple[float, float, float, float]:
    return column - side / 2, -row - side / 2, side, side


def _table(title: str, words: list[str]) -> Panel:
    """Axes with a row and a column for each word."""
    return Panel(
        title,
        x=(-0.55, LENGTH - 0.45),
        y=(0.45 - LENGTH, 0.55),
        xlabel="u, the token that is read",
        ylabel="t, the token that reads",
        xticks=dict(enumerate(words)),
        yticks={-row: word for row, word in enumerate(words)},
    )


def _draw_weights(panel: Panel, weights: NDArray[np.float64], reader: int) -> None:
    """A box for each weight, with that area, and the reader's larger weights in figures too."""
    squares = [
        _cell(row, column, 0.94 * np.sqrt(weight)) for (row, column), weight in np.ndenumerate(weights)
    ]
    panel.boxes(squares, BLUE, shade=0.3)
    for column in np.flatnonzero(weights[reader] >= 0.095):
        panel.text(float(column), -reader, number(weights[reader, column], 2), size=8)


def _choice(weights: NDArray[np.float64], words: list[str]) -> str:
    best = np.flatnonzero(np.isclose(weights, weights.max()))
    if len(best) == len(weights) > 1:
        return f"gives them all {number(weights[0], 2)}"
    tokens = " and ".join(f"“{words[u]}” ({u})" for u in best)
    return f"gives {number(weights.max(), 2)} to {'each of ' if len(best) > 1 else ''}{tokens}"
