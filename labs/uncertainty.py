"""Add noise to a digit or attack it, and compare how unsure each classifier becomes."""

from typing import Any

import numpy as np

from bpl_kernel import datasets
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.widgets import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    Choice,
    Frame,
    Lab,
    LabError,
    Panel,
    Slider,
    number,
    percent,
)

RECIPES = {
    "softmax": "plain,softmax",
    "dropout": "dropout,softmax",
    "ProbOut": "probout,dirichlet",
    "ADF": "adf,dirichlet",
}
LINES: dict[str, tuple[str, Any]] = {
    "softmax": (BLUE, "-"),
    "dropout": (GREEN, ":"),
    "ProbOut": (PURPLE, "-."),
    "ADF": (ORANGE, "--"),
}
DIRECTIONS = {
    "noise": 'direction←model.stream (•distribution "normal").sample ⍴x',
    "own": "direction←×([model y] own∂ x)",
    "crossentropy": "direction←×([model y] crossentropy∂ x)",
}
SWEEP = """\
images←32 •float 0⌈1⌊(↑x)+⍤3(sizes×⊗↑direction)
m←model predict images
["images":images "m":m "entropy":entropy(m)]"""
NOISE = Slider("sigma", "noise σ", 0, 0.8, 0.2, step=0.02, when=("change", "noise"))
ATTACK = Slider("epsilon", "attack ε", 0, 0.2, 0.05, step=0.005, when=("change", "own", "crossentropy"))


class Uncertainty(Lab):
    title = "Does a classifier grow unsure before it goes wrong?"
    modules = ("scores", "models", "attacks")
    controls = (
        Slider("digit", "test digit number", 0, 99, 0, step=1),
        Choice(
            "change",
            "change",
            {"noise": "add noise", "own": "attack own loss", "crossentropy": "attack cross-entropy"},
        ),
        NOISE,
        ATTACK,
        Choice("show", "model shown", {name: name for name in RECIPES}),
    )
    extra_options = ("models",)

    def start(self) -> None:
        try:
            digits = datasets.digits()
        except datasets.DataError as error:
            raise LabError(str(error)) from None
        self.test = digits["test"]
        self.sweeps: dict[str, dict[str, Any]] = {}
        self.swept: object = None
        if "models" in self.options:
            self.models = self._from_workspace(self.options["models"])
            return
        settings = {"epochs": 6, "rate": 0.003, "decay": True, "seed": self.seed, "quiet": True}
        data = self.scope.native("d", d=digits["train"].fields())
        self.models = {}
        for name, recipe in RECIPES.items():
            print(f"Training the {name} model, {len(self.models) + 1} of {len(RECIPES)}…", flush=True)
            self.models[name] = self.scope.native(f"s train [mlp,{recipe} d]", s=settings, d=data)

    def _from_workspace(self, record: str) -> dict[str, Any]:
        problem = LabError(
            f"models={record} must name a record of four classifiers trained on the digits, with the keys "
            f"{', '.join(RECIPES)}. Run the cell that trains them, or leave models= out to have some trained."
        )
        if not record.isidentifier():
            raise problem
        try:
            models = {name: self.scope.native(f"{record}.{name}") for name in RECIPES}
            shapes = {self.scope.run("m predict x", m=m, x=self.test.x[:1]).shape for m in models.values()}
        except BplError as error:
            raise error if error.kind == "INTERRUPT" else problem from None
        if shapes != {(1, 10)}:
            raise problem
        return models

    def frame(self) -> Frame:
        change, shown = self["change"], self["show"]
        slider = NOISE if change == "noise" else ATTACK
        steps = np.linspace(0, slider.high, round(slider.high / slider.step) + 1).round(12)
        sizes = np.union1d(steps, round(self[slider.name], 12))
        at = int(np.searchsorted(sizes, round(self[slider.name], 12)))
        digit = self.test[self["digit"] : self["digit"] + 1]
        label = int(digit.y[0])

        code = f"model.stream←•rand seed\n{DIRECTIONS[change]}\n{SWEEP}"
        if self.swept != (sweep_of := (change, self["digit"], list(sizes))):
            values = {"x": digit.x, "y": digit.y, "sizes": sizes, "seed": self.seed}
            self.sweeps = {name: self.scope.run(code, model=m, **values) for name, m in self.models.items()}
            self.swept = sweep_of
        self.quote(code)

        picture = Panel(f"What {shown} sees", x=(-0.17, 1.17), bare=True)
        picture.image(np.pad(self.sweeps[shown]["images"][at, ..., 0], ((0, 0), (5, 5))), colours="gray_r")
        ticks = {digit: str(digit) for digit in range(10)}
        answer = Panel(f"What {shown} says", x=(-0.6, 9.6), y=(0, 1.1), ylabel="probability", xticks=ticks)
        answer.bars(range(10), self.sweeps[shown]["m"][at], LINES[shown][0])
        answer.dots(label, 1.05, GREY, marker="v", size=8, label="true label")

        span, marks = (0, slider.high), {size: number(size) for size in steps[::10]}
        truth = Panel("Probability of the true label", x=span, y=(0, 1.03), xlabel=slider.label, xticks=marks)
        doubt = Panel("Entropy", x=span, y=(0, 2.4), xlabel=slider.label, ylabel="nats", xticks=marks)
        verdicts = []
        for name, sweep in self.sweeps.items():
            colour, style = LINES[name]
            truth.line(sizes, sweep["m"][:, label], colour, style=style, label=name)
            doubt.line(sizes, sweep["entropy"], colour, style=style, label=name)
            m = sweep["m"][at]
            verdicts.append(f"{name} says {m.argmax()} ({percent(float(m.max()))})")
        for panel in (truth, doubt):
            panel.line([sizes[at]] * 2, panel.y, GREY, width=1)

        size = number(sizes[at])
        step = "z), where each z ~ N(0, 1)" if change == "noise" else "sign ∇_{x}L)"
        own = "" if change == "noise" else " Each model gets an attack made for it."
        description = f"The digit is {label}. {', '.join(verdicts)}.{own}"
        return Frame([picture, answer, truth, doubt], [f"x′ = clip(x + {size} {step}"], description)
