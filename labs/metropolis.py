"""Metropolis: a random walk whose visits follow a density that is known only up to a constant."""

from dataclasses import dataclass

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    INK,
    ORANGE,
    PURPLE,
    Button,
    Choice,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    number,
    percent,
)

OPENING, SHOWN, MOST = 500, 500, 50_000
NOISE = '[g (•distribution "normal").sample n ; g.roll n⍴0]'
WALK = "path←here (f metropolis) [step×ε u]      ⍝ ε is normal noise, and u is uniform"
EDGES, THETA = np.linspace(0, 1, 41), np.linspace(0.0025, 0.9975, 200)


@dataclass(frozen=True)
class Target:
    """`height` is BPL for a multiple of the density."""

    height: str
    top: float


TARGETS = {
    "rain": Target("f←{(⍵>0)×(⍵<1)×(⍵*3)×(1-⍵)*9}", 6),
    "bumps": Target("f←{(*¯200×(⍵-0.25)²)+*¯200×(⍵-0.75)²}", 10),
}


def record(walker: str, path: np.ndarray) -> str:
    """A sentence on how the walk along `path` has gone."""
    steps, moved = len(path) - 1, path[1:] != path[:-1]
    return (
        f"In {steps:,} step{'s' * (steps != 1)} {walker} has taken {percent(moved.mean(), 0)} of its "
        f"offers, and spent {percent((path[1:] < 0.5).mean(), 0)} of its time below one half."
    )


class Metropolis(Lab):
    title = "Can a random walk draw from a posterior?"
    modules = ("stats",)
    controls = (
        Choice("target", "target", {"rain": "3 wet days and 9 dry", "bumps": "two bumps"}),
        Slider("step", "size of a jump", 0.01, 2, 0.05),
        Slider("start", "start at", 0.05, 0.95, 0.9),
        Button("walk_1", "1 step"),
        Button("walk_1000", "1,000 steps"),
        Button("reset", "Reset"),
    )
    use = Use(
        "here f¨ there", "one number for each pair of heights: the chance of moving", across=("target",)
    )

    def start(self) -> None:
        self.reset()
        self.draw(OPENING)

    def changed(self, name: str) -> None:
        """Replay the same chances, so that the picture moves smoothly."""
        again = min(len(self.u), OPENING)
        self.reseed()
        self.reset()
        self.draw(again)

    def reset(self) -> None:
        self.noise, self.u, self.path = np.empty(0), np.empty(0), np.array([self["start"]], float)
        self.target = TARGETS[self["target"]]

    def walk_1(self) -> None:
        self.draw(1)

    def walk_1000(self) -> None:
        self.draw(1000)

    def draw(self, n: int) -> None:
        if n := min(n, MOST - len(self.u)):
            noise, u = self.scope.run(NOISE, g=self.stream, n=n)
            path = self.scope.run(
                f"{self.target.height}\n{WALK}", here=self.path[-1], step=self["step"], ε=noise, u=u
            )
            self.noise, self.u, self.path = np.r_[self.noise, noise], np.r_[self.u, u], np.r_[self.path, path]

    def heights(self, places: np.ndarray | list[float]) -> np.ndarray:
        return np.asarray(self.scope.run(f"{self.target.height} ⋄ f x", x=places))

    def frame(self) -> Frame:
        self.quote(self.target.height)
        self.quote(WALK)
        path, steps = self.path, len(self.u)
        offers = path[:-1] + self["step"] * self.noise
        yours = self.students(offers)
        panels = [self.trace(offers, yours), self.visits(yours)]
        rule = r"chance of moving = min(1, \frac{f(θ′)}{f(θ)})"
        if not steps:
            return Frame(panels, [rule], f"The walker stands at {number(path[0])}, and has taken no step.")

        here, there = self.heights([path[-2], offers[-1]])
        chance = self.run("here acceptance there      ⍝ for the last offer", here=here, there=there)
        rule += rf" = min(1, \frac{{f({number(offers[-1], 2)})}}{{f({number(path[-2], 2)})}}) = "
        whose = "the lab's walker" if self.student else "the walker"
        fate = "taken" if path[-1] != path[-2] else "refused, so the old place counts again"
        offer = f"The last offer to {whose}" if self.student else "The last offer"
        description = f"{offer} was {fate}. {record(whose, path)}"
        if yours is not None:
            description += f" {record('your walker', yours)}"
        if steps == MOST:
            description += " The lab goes no further."
        return Frame(panels, [rule + number(chance, 2)], description)

    def students(self, offers: np.ndarray) -> np.ndarray | None:
        """Their walk on the same chances: all of ours if their rule agrees, and otherwise its first steps."""
        if not self.student:
            return None
        here = np.r_[2, 4, self.heights(self.path[: len(offers[:SHOWN])])]
        there = np.r_[1, 8, self.heights(offers[:SHOWN])]
        truth = self.scope.run("here acceptance there", here=here, there=there)
        # The two plain pairs go first and alone, so that a difference is told in numbers that can be read.
        for part in (slice(2), slice(None)):
            self.yours(truth[part], here=here[part], there=there[part])
        if self.student.agrees:
            return self.path
        path = [self.path[0]]
        for jump, u in zip(self["step"] * self.noise[:SHOWN], self.u, strict=False):
            pair = self.heights([path[-1], path[-1] + jump])
            if (chance := self.student.call((1,), here=pair[:1], there=pair[1:])) is None:
                return None
            path.append(path[-1] + jump * (u < chance[0]))
        return np.array(path)

    def trace(self, offers: np.ndarray, yours: np.ndarray | None) -> Panel:
        """The last steps, on an axis that holds still once the walk is long."""
        span = 25 if len(offers) <= 25 else SHOWN
        path, offers = self.path[-span - 1 :], offers[-span:]
        panel = Panel("The latest steps", x=(0, span + 1), y=(-0.1, 1.1), xlabel="step", ylabel="θ")
        refused = np.flatnonzero(path[1:] == path[:-1])
        size = 6 if span < SHOWN else 2.5
        panel.dots(refused + 1, offers[refused], ORANGE, marker="x", size=size, label="refused")
        panel.line(np.arange(len(path)), path, BLUE, width=1, label="walker")
        panel.dots(len(path) - 1, path[-1], BLUE)
        if yours is not None:
            shown = yours[-span - 1 :]
            panel.line(np.arange(len(shown)), shown, PURPLE, style="--", width=1, label="yours")
        return panel

    def visits(self, yours: np.ndarray | None) -> Panel:
        panel = Panel("Where it has been", y=(0, self.target.top), xlabel="θ", ylabel="density")
        found = self.scope.run("edges histogram x", edges=EDGES, x=self.path)
        panel.bars(found["x"], found["density"], BLUE, width=EDGES[1], label="visits")
        panel.line(THETA, self.scope.run("y÷mean(y)", y=self.heights(THETA)), INK, width=1.3, label="target")
        if yours is not None:
            found = self.scope.run("edges histogram x", edges=EDGES, x=yours)
            panel.bars(found["x"], found["density"], PURPLE, width=EDGES[1] / 2, hatch="///", label="yours")
        return panel
