"""A positive test for a rare illness: Bayes' rule as a tree, as people and as areas, and a run of tests."""

from fractions import Fraction
from itertools import takewhile

import numpy as np
from matplotlib.path import Path

from bpl_kernel.widgets import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    Button,
    Choice,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    exact,
    number,
    percent,
)

RULE = "[prior 1ₓ-prior] bayes [sensitivity fpr]      ⍝ positive; lists are [sick healthy]"
RULES = {"positive": RULE, "negative": "[prior 1ₓ-prior] bayes 1ₓ-[sensitivity fpr]      ⍝ negative"}
SIGNS = {"positive": "+", "negative": "−"}
ROUTES = "[prior×sensitivity ; prior×1ₓ-sensitivity ; (1ₓ-prior)×fpr ; (1ₓ-prior)×1ₓ-fpr]"
LATER = ("second", "third", "fourth", "fifth")
RESULTS = {"none": "not taken", "positive": "positive", "negative": "negative"}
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
        Choice(
            "show", "beside the tree", {"people": "1,000 people", "areas": "areas", "run": "test by test"}
        ),
        # The first test is always positive. What a lone negative means is an exercise.
        Choice("second", "second test", RESULTS),
        Choice("third", "third test", RESULTS, when=("second", "positive", "negative")),
        Choice("fourth", "fourth test", RESULTS, when=("third", "positive", "negative")),
        Choice("fifth", "fifth test", RESULTS, when=("fourth", "positive", "negative")),
        Button("reset", "Reset"),
    )
    use = Use(
        "prior f likelihood", "the posterior: a list of 2, for sick and healthy", ignores=("show", *LATER)
    )

    def start(self) -> None:
        if "show" not in self.options:
            self.changed("second")
        self.opening = {each.name: self[each.name] for each in self.controls if not isinstance(each, Button)}

    def changed(self, name: str) -> None:
        if name == "second" and self[name] != "none":
            self["show"] = "run"

    def reset(self) -> None:
        for name, value in self.opening.items():
            self[name] = value

    def results(self) -> list[str]:
        return ["positive", *takewhile(lambda result: result != "none", (self[name] for name in LATER))]

    def frame(self) -> Frame:
        rates = {n: Fraction(self[n]).limit_denominator(10**12) for n in ("prior", "sensitivity", "fpr")}
        beliefs, taken = [rates["prior"]], list[str]()
        for result in self.results():
            rates["prior"] = beliefs[-1]
            taken.append(result)
            routes = [Fraction(share) for share in self.scope.run(ROUTES, **rates).tolist()]
            sick, healthy = routes[result == "negative" :: 2]
            if not sick + healthy:
                break
            beliefs.append(Fraction(self.run(RULES[result], **rates).tolist()[0]))
        posterior = beliefs[-1] if len(beliefs) > len(taken) else None

        # Enough people that rounding each group to whole ones leaves the story true.
        size = next((n for n in CROWDS if all(n * s >= 5 for s in (sick, healthy) if s)), CROWDS[-1])
        signs = [SIGNS[each] for each in taken]
        prior, sensitivity, fpr = (float(rate) for rate in rates.values())
        panels = [tree(split(size, routes, result), rates, signs)]
        if self["show"] == "people":
            panels.append(people(split(COLUMNS * ROWS, routes, result), result))
        else:
            panels.append(
                areas(prior, sensitivity, fpr, result) if self["show"] == "areas" else run(beliefs, signs)
            )
        if self.student:
            panels.append(self.comparison(self.student.name, prior, [sensitivity, fpr]))

        formulas = [working(rates, signs, posterior)]
        if posterior is None:
            return Frame(
                panels,
                formulas,
                f"Nobody tests {', then '.join(taken)}, so there is nothing to condition on.",
            )
        group = f"{size:,} people" + f" who have tested {', then '.join(taken[:-1])}" * (len(signs) > 1)
        test = "The next test" if len(signs) > 1 else "The test"
        description = (
            f"Of {group}, {about(size * rates['prior'])} are sick. {test} is {result} for "
            f"{about(size * sick)} of them and for {about(size * healthy)} of the healthy, so a {result} "
            f"result means illness {percent(posterior, 1)} of the time."
        )
        if len(signs) > 1:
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


def working(rates: dict[str, Fraction], signs: list[str], posterior: Fraction | None) -> str:
    """Bayes' rule for the last test, whose prior is the posterior of those before it."""
    if_sick, if_healthy = (rates[n] if signs[-1] == "+" else 1 - rates[n] for n in ("sensitivity", "fpr"))
    sick = f"{chance(if_sick)} × {chance(rates['prior'])}"
    healthy = f"{chance(if_healthy)} × {chance(1 - rates['prior'])}"
    value = "undefined" if posterior is None else chance(posterior)
    if posterior is not None and "/" in exact(posterior):
        value = f"{exact(posterior)} ≈ {value}"
    rule = r"\frac{P(+ | sick) P(sick)}{P(+)} = " * (len(signs) == 1)
    return rf"P(sick | {', '.join(signs)}) = {rule}\frac{{{sick}}}{{{sick} + {healthy}}} = {value}"


def chance(value: Fraction) -> str:
    """Enough retests bring a probability nearer to 0 or 1 than `number` can show."""
    rest = min(value, 1 - value)
    if rest == 0 or rest > 1e-6:
        return number(value)
    return f"{float(rest):.2g}".replace("-", "−") if value == rest else f"(1 − {chance(rest)})"


def brief(share: Fraction) -> str:
    """A percentage that fits in a picture."""
    return "<0.1%" if 0 < share < 0.00099 else ">99.9%" if 0.99901 < share < 1 else percent(share, 1)


def about(count: Fraction) -> str:
    return "none" if count == 0 else "fewer than 1" if count < 1 else f"about {round(count):,}"


def split(size: int, routes: list[Fraction], result: str) -> list[int]:
    """Whole people on the four routes. Those with the result seen are rounded, and the others make it up."""
    sick, counts = round(size * sum(routes[:2])), []
    for group, (positive, negative) in ((sick, routes[:2]), (size - sick, routes[2:])):
        seen = min(group, round(size * (positive if result == "positive" else negative)))
        counts += [seen, group - seen] if result == "positive" else [group - seen, seen]
    return counts


def tree(counts: list[int], rates: dict[str, Fraction], signs: list[str]) -> Panel:
    """Natural frequencies: a crowd splits by health and then by result. The result seen is in colour."""
    panel = Panel("The crowd splits twice", x=(0, 4), y=(-0.95, 2.35), bare=True)

    def node(x: float, y: float, count: int, words: str, colour: str) -> None:
        half = 0.47 if y == 0 else 0.8
        panel.boxes([(x - half, y - 0.27, 2 * half, 0.54)], colour, shade=0.04 if colour == PALE else 0.16)
        panel.text(x, y, f"{count:,}\n{words}", GREY if colour == PALE else INK, size=8.5)

    def branch(top: float, x: float, y: float, share: Fraction, colour: str) -> None:
        panel.segments([((top, y + 0.73), (x, y + 0.27))], colour, width=1.3)
        beside = (top + x) / 2 + 0.16 * np.sign(x - top)
        panel.text(beside, y + 0.56, brief(share), GREY, align="right" if x < top else "left", size=8)

    node(2, 2, sum(counts), "tested " + " ".join(signs[:-1]) if signs[:-1] else "people", GREY)
    for x, leaves, words, colour, share, rate in (
        (1, counts[:2], "sick", ORANGE, rates["prior"], rates["sensitivity"]),
        (3, counts[2:], "healthy", BLUE, 1 - rates["prior"], rates["fpr"]),
    ):
        branch(2, x, 1, share, colour)
        node(x, 1, sum(leaves), words, colour)
        for at, sign, leaf, part in zip((x - 0.5, x + 0.5), "+−", leaves, (rate, 1 - rate), strict=True):
            branch(x, at, 0, part, colour if sign == signs[-1] else PALE)
            node(at, 0, leaf, f"test {sign}", colour if sign == signs[-1] else PALE)
    sick, healthy = counts[signs[-1] == "−" :: 2]
    panel.text(2, -0.65, f"Sick, of those who test {signs[-1]}: {sick:,} in {sick + healthy:,}", size=8.5)
    return panel


def run(beliefs: list[Fraction], signs: list[str]) -> Panel:
    panel = Panel(
        "Each posterior is the next prior",
        x=(-0.5, 5.5),
        y=(-0.05, 1.2),
        xlabel="each test's result",
        ylabel="P(sick)",
        xticks=dict(enumerate(["before", *signs])),
        yticks={0: "0", 0.5: "0.5", 1: "1"},
    )
    steps, heights = np.arange(len(beliefs)), np.array(beliefs, float)
    panel.line(steps, heights, GREY, width=1.2)
    panel.dots(0, heights[0], INK, size=7)
    for sign, colour, marker, label in (("+", ORANGE, "^", "positive"), ("−", BLUE, "v", "negative")):
        after = [step for step in steps[1:] if signs[step - 1] == sign]
        panel.dots(after, heights[after], colour, marker=marker, size=9, label=f"after a {label}")
    for step, belief in enumerate(beliefs):
        panel.text(step, 1.13, brief(belief), size=8)
    return panel


def people(counts: list[int], result: str) -> Panel:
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
    sick, healthy = counts[result == "negative" :: 2]
    panel.text(
        -0.5, ROWS + 0.6, f"{result.title()}, rounded: {sick:,} sick, {healthy:,} healthy", align="left"
    )
    return panel


def areas(prior: float, sensitivity: float, fpr: float, result: str) -> Panel:
    panel = Panel(
        "The posterior is a share of the shaded area",
        xlabel="everyone: sick on the left, healthy on the right",
        ylabel="share who test +",
    )
    panel.boxes([(0, 0, prior, 1), (prior, 0, 1 - prior, 1)], GREY, shade=0.04)
    sign = SIGNS[result]
    sick, healthy = ((0, rate) if sign == "+" else (rate, 1 - rate) for rate in (sensitivity, fpr))
    panel.boxes(
        [(prior, healthy[0], 1 - prior, healthy[1])],
        BLUE,
        shade=0.25,
        hatch="///",
        label=f"healthy and {sign}",
    )
    panel.boxes([(0, sick[0], prior, sick[1])], ORANGE, shade=0.85, label=f"sick and {sign}")
    return panel
