"""A Gaussian through ReLU or max: the samples, against the Gaussian with the matched moments."""

from typing import Any

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    Choice,
    Frame,
    Lab,
    Panel,
    Slider,
    Use,
    number,
    percent,
)

SAMPLES = 20_000
LAYERS = {"relu": "ReLU", "leaky": "leaky ReLU", "max": "max of two"}
WIDTH = 0.25
THROUGH = {
    "relu": "[M V]←relu [μ σ²] ⋄ y←0⌈μ+σ×ε₀",
    "leaky": "[M V]←0.2 leaky [μ σ²] ⋄ a←μ+σ×ε₀ ⋄ y←a⌈0.2×a",
    "max": "[M V]←[μ σ²] max [μ_2 σ_2²] ⋄ y←(μ+σ×ε₀)⌈μ_2+σ_2×ε₁",
}
MEASURE = "observed←[mean(y) mean((y-mean(y))²)] ⋄ zeros←mean(1×y=0)"


class Adf(Lab):
    title = "What does a Gaussian become in one layer?"
    modules = ("special", "adf")
    controls = (
        Choice("layer", "layer", LAYERS),
        Slider("mu", "μ", -3, 3, 0.4, step=0.1),
        Slider("sigma", "σ", 0.5, 2, 1, step=0.05),
        Slider("mu2", "second μ", -3, 3, 0, step=0.1, when=("layer", "max")),
        Slider("sigma2", "second σ", 0.5, 2, 2, step=0.05, when=("layer", "max")),
    )
    use = Use("μ f v", "the layer's mean, for an input with mean μ and variance v (two of each, for max)")

    def start(self) -> None:
        # The same noise serves every setting, so that the picture moves smoothly.
        self.noise = self.scope.native(
            'N←•distribution "normal" ⋄ g N.sample [2 n]', g=self.stream, n=SAMPLES
        )

    def frame(self) -> Frame:
        layer, mu, sigma = self["layer"], float(self["mu"]), float(self["sigma"])
        second = {"μ_2": self["mu2"], "σ_2": self["sigma2"]}
        mean, variance, y, observed, zeros = self.run(
            f"{THROUGH[layer]}\n{MEASURE}", "M V y observed zeros", μ=mu, σ=sigma, ε=self.noise, **second
        )

        inputs = np.array([[mu, sigma], [self["mu2"], self["sigma2"]]])[: 1 + (layer == "max")]
        reach = 7 if (abs(inputs) @ [1, 3] <= 7).all() else 10
        axes: dict[str, Any] = {
            "x": (-reach, reach),
            "xlabel": "activation",
            "ylabel": "density",
            "grows": True,
        }
        before = Panel("Into the layer", **axes)
        self._normal(before, mu, sigma**2, BLUE, "a")
        if layer == "max":
            self._normal(before, self["mu2"], self["sigma2"] ** 2, GREEN, "b", dashed=True)

        after = Panel("Out of the layer", **axes)
        edges = np.arange(-reach, reach + WIDTH, WIDTH)
        # A ReLU's zeros have no density, so they get a spike of their own.
        counts, _ = np.histogram(y[y != 0], edges)
        after.bars(edges[:-1] + WIDTH / 2, counts / (SAMPLES * WIDTH), BLUE, width=WIDTH, label="samples")
        self._normal(after, mean, variance, ORANGE, "what ADF assumes")
        top = after.y[1]
        if zeros:
            after.line([0, 0], [0, 0.9 * zeros * top], BLUE, style=":", width=4)
            words = f"{percent(zeros)} of samples\nare exactly 0"
            after.text(-0.4, (0.9 * zeros + 0.03) * top, words, BLUE, align="right")
        if self.student:
            self.student.truth = f"the mean of the {LAYERS[layer]}"
            μ, σ = inputs.T if layer == "max" else (mu, sigma)
            if (yours := self.yours(mean, μ=μ, v=σ**2)) is not None:
                after.dots(yours, 0.03 * top, PURPLE, marker="x", size=9, label=self.student.name)

        description = (
            f"ADF gives mean {number(mean, 3)} and variance {number(variance, 3)}. "
            f"The {SAMPLES:,} samples have mean {number(observed[0], 3)} "
            f"and variance {number(observed[1], 3)}."
        )
        return Frame([before, after], self._formulas(mean), description)

    def _formulas(self, mean: float) -> list[str]:
        is_max = self["layer"] == "max"
        mu, mu2 = self["mu"], self["mu2"] * is_max
        terms = self.scope.run(
            "θ←√+/σ² ⋄ z←μ÷θ ⋄ [θ z Φ(z) Φ(-z) φ(z)]",
            μ=mu - mu2,
            σ=np.array([self["sigma"], self["sigma2"] * is_max]),
        )
        theta, z, above, below, density = (number(term, 3) for term in terms)
        first, leak, bonus = f"{number(mu)} × {above}", number(0.2 * mu), f"{theta} × {density}"
        formula = {
            "relu": f"μΦ(z) + σφ(z) = {first} + {bonus}",
            "leaky": f"μΦ(z) + 0.2μΦ(−z) + 0.8σφ(z) = {first} + ({leak} × {below}) + 0.8 × {bonus}",
            "max": f"μ_{{1}}Φ(z) + μ_{{2}}Φ(−z) + θφ(z) = {first} + ({number(mu2)} × {below}) + {bonus}",
        }[self["layer"]]
        where = f"θ = √(σ_{{1}}² + σ_{{2}}²) = {theta} and z = (μ_{{1}} − μ_{{2}})/θ" if is_max else "z = μ/σ"
        return [f"{where} = {z}", f"M = {formula} = {number(mean, 3)}"]

    def _normal(
        self, panel: Panel, mean: float, variance: float, colour: str, label: str, dashed: bool = False
    ) -> None:
        x, density = self.scope.run("z←¯5+(⍳201)÷20 ⋄ σ←√v+1E¯12 ⋄ [μ+σ×z ⋄ (φ z)÷σ]", μ=mean, v=variance)
        panel.line(x, density, colour, width=2, style="--" if dashed else "-", label=label)
