"""A positive test for a rare illness: Bayes' rule as a thousand people and as areas."""

from fractions import Fraction

import numpy as np
from matplotlib.path import Path

from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Button,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    exact,
    number,
    percent,
)

RULE = "[prior 1ₓ-prior] bayes [sensitivity fpr]      ⍝ each list is [sick healthy]"
POSITIVE = "+/[prior 1ₓ-prior]×[sensitivity fpr]"
PEOPLE = """\
sick←⌊ₓ0.5+1000×prior ⋄ healthy←1000ₓ-sick
[caught alarmed]←⌊ₓ0.5+[sick healthy]×[sensitivity fpr]
[caught sick-caught alarmed healthy-alarmed]"""
SHARES = "[prior prior×sensitivity (1ₓ-prior)×fpr]"
CROWDS = [10**power for power in range(3, 10)]
COLUMNS, ROWS = 50, 20
PERSON = Path.make_compound_path(
    Path.circle((0, 0.68), 0.3),
    Path([(-0.45, 0.28), (0.45, 0.28), (0.28, -1), (-0.28, -1), (0, 0)], closed=True),
)


class Bayes(Lab):
    title = "The test is positive. How likely is the illness?"
    modules = ("chance",)
    controls = (
        Slider("prior", "prior P(sick)", 0, 1, 0.01, step=0.001),
        Slider("sensitivity", "sensitivity", 0, 1, 0.9),
        Slider("fpr", "false-positive rate", 0, 1, 0.09),
        Button("again", "Test again"),
        Button("reset", "Reset"),
    )
    use = Use("prior f likelihood", "the posterior: a list of 2, for sick and healthy")

    def start(self) -> None:
        self.opening = {name: self[name] for name in ("prior", "sensitivity", "fpr")}
        self.posteriors: list[Fraction] = []

    def changed(self, name: str) -> None:
        if name == "prior":
            self.posteriors = []

    def again(self) -> None:
        if (posterior := self.posterior()) is not None:
            self.posteriors.append(posterior)
            self["prior"] = float(posterior)

    def reset(self) -> None:
        for name, value in self.opening.items():
            self.move(name, value)

    def rates(self) -> dict[str, Fraction]:
        """The sliders as exact fractions. After a retest the prior is the last posterior, unrounded."""
        rates = {name: Fraction(self[name]).limit_denominator(10**12) for name in self.opening}
        return rates | ({"prior": self.posteriors[-1]} if self.posteriors else {})

    def posterior(self) -> Fraction | None:
        """P(sick | +), or None if nobody tests positive."""
        rates = self.rates()
        return Fraction(self.run(RULE, **rates).tolist()[0]) if self.scope.run(POSITIVE, **rates) else None

    def frame(self) -> Frame:
        rates = self.rates()
        counts = [int(count) for count in self.scope.run(PEOPLE, **rates)]
        prior, sensitivity, fpr = (float(rate) for rate in rates.values())
        panels = [people(counts), areas(prior, sensitivity, fpr)]
        if self.student:
            panels.append(self.comparison(self.student.name, prior, [sensitivity, fpr]))

        posterior = self.posterior()
        caught = f"{chance(rates['sensitivity'])} × {chance(rates['prior'])}"
        alarmed = f"{chance(rates['fpr'])} × {chance(1 - rates['prior'])}"
        value = "undefined" if posterior is None else chance(posterior)
        if posterior is not None and "/" in exact(posterior):
            value = f"{exact(posterior)} ≈ {value}"
        formulas = [
            r"P(sick | +) = \frac{P(+ | sick) P(sick)}{P(+)} = "
            rf"\frac{{{caught}}}{{{caught} + {alarmed}}} = {value}"
        ]
        if posterior is None:
            return Frame(panels, formulas, "Nobody tests positive, so there is nothing to condition on.")
        shares = self.scope.run(SHARES, **rates).tolist()
        # Enough people that rounding each group to whole ones leaves the story true.
        size = next((n for n in CROWDS if all(n * share >= 5 for share in shares if share)), CROWDS[-1])
        sick, positive, wrongly = (about(size * share) for share in shares)
        group = f"{size:,} people"
        if tests := len(self.posteriors):
            group += " who have tested positive " + ("once" if tests == 1 else f"{tests} times")
        description = (
            f"Of {group}, {sick} are sick. The test is positive for {positive} of them and for {wrongly} "
            f"of the healthy, so a positive result means illness {percent(posterior, 1)} of the time."
        )
        if tests:
            description += " This takes the tests' errors to be independent, given a person's health."
        return Frame(panels, formulas, description)

    def comparison(self, name: str, prior: float, likelihood: list[float]) -> Panel:
        panel = Panel(
            "Posterior for every prior", y=(-0.05, 1.05), xlabel="prior", ylabel="P(sick | +)", grows=True
        )
        tried = [p for p in (prior, *np.linspace(0.05, 0.95, 10)) if np.dot([p, 1 - p], likelihood) > 0]
        curve = np.linspace(0.001, 0.999, 100) if any(likelihood) else np.empty(0)
        panel.line(curve, self.scope.run("{↑([⍵ 1-⍵] bayes e)}¨p", p=curve, e=likelihood), INK, label="truth")
        yours = []
        for p in tried:
            given = {"prior": [p, 1 - p], "likelihood": likelihood}
            result = self.yours(self.scope.run("prior bayes likelihood", **given), **given)
            yours.append(np.nan if result is None else result[0])
        panel.dots(tried, yours, PURPLE, marker="x", size=7, label=name)
        return panel


def chance(value: Fraction) -> str:
    """Enough retests bring a probability nearer to 0 or 1 than `number` can show."""
    rest = min(value, 1 - value)
    if rest == 0 or rest > 1e-6:
        return number(value)
    return f"{float(rest):.2g}".replace("-", "−") if value == rest else f"(1 − {chance(rest)})"


def about(count: Fraction) -> str:
    return "none" if count == 0 else "fewer than 1" if count < 1 else f"about {round(count):,}"


def people(counts: list[int]) -> Panel:
    """The sick are drawn as crosses and the healthy as figures; those who test positive are bold."""
    panel = Panel("1,000 people", x=(-0.5, COLUMNS - 0.5), y=(ROWS + 1.2, -0.5), bare=True)
    caught, missed, alarmed, cleared = np.split(np.arange(COLUMNS * ROWS), np.cumsum(counts)[:-1])
    for group, colour, marker, hollow, label in (
        (caught, ORANGE, "P", False, "sick, tests +"),
        (missed, ORANGE, "P", True, "sick, tests −"),
        (alarmed, BLUE, PERSON, False, "healthy, tests +"),
        (cleared, "#b0b0b0", PERSON, False, "healthy, tests −"),
    ):
        size = 5 if marker == "P" else 6.3
        panel.dots(group // ROWS, group % ROWS, colour, marker=marker, size=size, hollow=hollow, label=label)
    panel.text(
        -0.5, ROWS + 0.6, f"Positive, rounded: {counts[0]:,} sick, {counts[2]:,} healthy", align="left"
    )
    return panel


def areas(prior: float, sensitivity: float, fpr: float) -> Panel:
    panel = Panel(
        "The posterior is a share of the shaded area",
        xlabel="everyone: sick on the left, healthy on the right",
        ylabel="share who test +",
    )
    panel.boxes([(0, 0, prior, 1), (prior, 0, 1 - prior, 1)], GREY, shade=0.04)
    panel.boxes([(prior, 0, 1 - prior, fpr)], BLUE, shade=0.25, hatch="///", label="healthy and +")
    panel.boxes([(0, 0, prior, sensitivity)], ORANGE, shade=0.85, label="sick and +")
    return panel
