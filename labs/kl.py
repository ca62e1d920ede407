"""KL divergence in both directions, with entropy and cross-entropy, for lists, normals and two bumps."""

from typing import Any

import numpy as np

from bpl_kernel.widgets import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Choice,
    Frame,
    Lab,
    LabError,
    Panel,
    Slider,
    Use,
    number,
    read_number,
)

OUTCOMES = """\
p←normalise p ⋄ q←normalise q
forward←p kl q ⋄ backward←q kl p
there←p klterms q ⋄ back←q klterms p      ⍝ what each outcome adds
H←entropy p ⋄ cross←p crossentropy q"""
NORMALS = """\
p←P normal x ⋄ q←Q normal x               ⍝ P and Q are [μ σ]
forward←P klnormal Q ⋄ backward←Q klnormal P
there←p klterms q ⋄ back←q klterms p      ⍝ the two curves
[μ σ]←P ⋄ H←0.5×1+⍟(π2)×σ² ⋄ cross←H+forward"""
BUMPS = """\
dx←0.1 ⋄ x←dx×¯350↦350      ⍝ thin strips stand in for the integral
p←(left×([-gap÷2 ; 1] normal x)) + (1-left)×([gap÷2 ; 1] normal x)
forward←{+/dx×p×(⍟p)-(⍵ logbell x)}      ⍝ ⍵ is q's [μ σ], and logbell gives log q
backward←{logq←⍵ logbell x ⋄ +/dx×(*logq)×logq-⍟p}"""
# KL(p ‖ q) is least when q has p's mean and variance. KL(q ‖ p) has a dip near each bump and one between.
FITS = {
    "hand": "Q←[μ σ]",
    "forward": "Q←[(dx×p) expect x ; √((dx×p) variance x)]      ⍝ the best q has p's mean and variance",
    "reverse": "starts←[[-gap÷2 ; 1] ; [gap÷2 ; 1] ; [0 ; 1+gap÷4]]\n"
    "Q←[¯5 0.5 ; 5 5] backward least starts      ⍝ go downhill from each, and keep the best",
}
SMALL = [([0.5, 0.5], [0.75, 0.25]), ([1.0, 0.0], [0.5, 0.5])]
RESULTS = "p q forward backward there back H cross"
MOST = 6
X = np.linspace(-8, 8, 241)
ON_NORMALS, ON_BUMPS = ("mode", "normals"), ("mode", "bumps")


class Divergence(Lab):
    title = "What does it cost to believe q when the truth is p?"
    modules = ("chance",)
    controls = (
        Choice(
            "mode",
            "compare",
            {"outcomes": "two lists", "normals": "two normals", "bumps": "a normal to two bumps"},
        ),
        Slider("outcomes", "outcomes", 2, MOST, 2, step=1, when=("mode", "outcomes")),
        *(
            Slider(
                f"{name}{k}",
                f"{name}: weight of {k}",
                0,
                1,
                defaults[k - 1],
                when=("outcomes", *range(k, MOST + 1)),
            )
            for k in range(1, MOST + 1)
            for name, defaults in (("p", [0.5] * MOST), ("q", [0.75] + [0.25] * (MOST - 1)))
        ),
        Slider("mu_p", "p: mean μ", -3, 3, 0, step=0.1, when=ON_NORMALS),
        Slider("mu_q", "q: mean μ", -3, 3, 1, step=0.1, when=ON_NORMALS),
        Slider("sigma_p", "p: deviation σ", 0.5, 3, 1, step=0.1, when=ON_NORMALS),
        Slider("sigma_q", "q: deviation σ", 0.5, 3, 2, step=0.1, when=ON_NORMALS),
        Choice(
            "fit",
            "choose q",
            {"hand": "by hand", "forward": "with least KL(p ‖ q)", "reverse": "with least KL(q ‖ p)"},
            when=ON_BUMPS,
        ),
        Slider("gap", "p: gap", 0, 8, 7, step=0.1, when=ON_BUMPS),
        Slider("left", "p: share on left", 0.1, 0.9, 0.6, step=0.05, when=ON_BUMPS),
        Slider("mu", "q: mean μ", -4, 4, 1, step=0.1, when=("fit", "hand")),
        Slider("sigma", "q: deviation σ", 0.5, 4.5, 2, step=0.1, when=("fit", "hand")),
    )
    extra_options = ("p", "q")
    use = Use("p f q", "one number, KL(p ‖ q) in nats", ignores=("mode", "fit"))

    def start(self) -> None:
        lists = {
            name: [read_number(name, item) for item in self.options[name].split(",")]
            for name in "pq"
            if name in self.options
        }
        if len({len(weights) for weights in lists.values()}) > 1:
            raise LabError("p and q need the same number of weights.")
        for name, weights in lists.items():
            if not 2 <= len(weights) <= MOST or min(weights) < 0 or not any(weights):
                raise LabError(f"{name} needs 2 to {MOST} weights, none negative and not all 0: {name}=1,2,5")
            self["outcomes"] = len(weights)
            for k, weight in enumerate(weights, 1):
                self[f"{name}{k}"] = weight / (sum(weights) if max(weights) > 1 else 1)

    def reopening(self) -> dict[str, str]:
        """The sliders hold the weights now, and the lists that were typed would override them."""
        return {name: text for name, text in super().reopening().items() if name not in self.extra_options}

    def also_try(self) -> None:
        for p, q in SMALL:
            self.yours(self.scope.run("p kl q", p=p, q=q), p=p, q=q)

    def frame(self) -> Frame:
        return {"outcomes": self.outcomes, "normals": self.normals, "bumps": self.bumps}[self["mode"]]()

    def outcomes(self) -> Frame:
        k = np.arange(1, self["outcomes"] + 1)
        weights = {name: [float(self[f"{name}{i}"]) for i in k] for name in "pq"}
        for name in weights:
            if not any(weights[name]):
                raise LabError(
                    f"Every weight of {name} is 0, so it is not a distribution. Raise one of them."
                )
        p, q, forward, backward, there, back, entropy, cross = self.run(OUTCOMES, RESULTS, **weights)

        axis: dict[str, Any] = {
            "x": (0.4, len(k) + 0.6),
            "xlabel": "outcome",
            "xticks": {i: str(i) for i in k},
        }
        both = Panel("Two distributions", y=(0, 1.02), ylabel="probability", **axis)
        both.bars(k - 0.2, p, BLUE, width=0.38, label="p")
        both.bars(k + 0.2, q, ORANGE, width=0.38, shade=0.15, hatch="///", label="q")
        top = ceiling(np.r_[there, back])
        parts = Panel(
            "What each outcome adds", y=(-max(0.4, top / 8), top), grows=True, ylabel="nats", **axis
        )
        parts.bars(
            k - 0.2, np.where(np.isinf(there), 0.88 * top, there), GREEN, width=0.38, label="to KL(p ‖ q)"
        )
        parts.bars(
            k + 0.2,
            np.where(np.isinf(back), 0.88 * top, back),
            GREY,
            width=0.38,
            shade=0.15,
            hatch="\\\\\\",
            label="to KL(q ‖ p)",
        )
        parts.line(parts.x, [0, 0], INK, width=0.8)
        for x in np.r_[(k - 0.2)[np.isinf(there)], (k + 0.2)[np.isinf(back)]]:
            parts.text(x, top * 0.95, "∞", size=13)

        formulas = [
            rf"KL(p ‖ q) = Σ p log \frac{{p}}{{q}} = {added(there)} = {number(forward)}",
            rf"KL(q ‖ p) = Σ q log \frac{{q}}{{p}} = {added(back)} = {number(backward)}",
            identity(entropy, forward, cross),
        ]
        description = f"p is ({listed(p)}) and q is ({listed(q)}). {directions(forward, backward)}"
        for terms, a, b in ((there, "p", "q"), (back, "q", "p")):
            if np.isinf(terms).any():
                description += (
                    f" KL({a} ‖ {b}) is infinite because {b} calls outcome {k[np.isinf(terms)][0]} "
                    f"impossible while {a} says that it happens: log({a}/0) = ∞."
                )
        return Frame([both, parts, *self.comparison(p, q)], formulas, description)

    def normals(self) -> Frame:
        (μp, σp), (μq, σq) = pairs = [[float(self[f"mu_{d}"]), float(self[f"sigma_{d}"])] for d in "pq"]
        p, q, forward, backward, there, back, entropy, cross = self.run(
            NORMALS, RESULTS, P=pairs[0], Q=pairs[1], x=X
        )

        formulas = [
            r"KL(p ‖ q) = log \frac{σ_{q}}{σ_{p}} + \frac{σ_{p}² + (μ_{p} − μ_{q})²}{2σ_{q}²} "
            rf"− \frac{{1}}{{2}} = log \frac{{{number(σq)}}}{{{number(σp)}}} + "
            rf"\frac{{{number(σp**2)} + {number((μp - μq) ** 2)}}}{{{number(2 * σq**2)}}} "
            rf"− \frac{{1}}{{2}} = {number(forward)}",
            f"KL(q ‖ p) = {number(backward)}",
            identity(entropy, forward, cross),
        ]
        description = (
            f"p is N({listed([μp, σp**2])}) and q is N({listed([μq, σq**2])}), written N(μ, σ²). "
            + directions(forward, backward)
        )
        return Frame(
            [*curves(X, p, q, there, back, 0.82), *self.comparison(p / p.sum(), q / q.sum())],
            formulas,
            description,
        )

    def bumps(self) -> Frame:
        gap, left = self["gap"], self["left"]
        x, p, (μ, σ), q, forward, backward = self.run(
            f"{BUMPS}\n{FITS[self['fit']]}\nq←Q normal x ⋄ there←forward Q ⋄ back←backward Q",
            "x p Q q there back",
            gap=gap,
            left=left,
            μ=self["mu"],
            σ=self["sigma"],
        )
        x, p, q = (curve[abs(x) < 8.05] for curve in (x, p, q))
        there, back = self.scope.run("[p klterms q ; q klterms p]", p=p, q=q)
        formulas = [
            rf"KL(p ‖ q) = ∫ p log \frac{{p}}{{q}} dx = {number(forward, 3)}, "
            "which charges q for missing what p does",
            rf"KL(q ‖ p) = ∫ q log \frac{{q}}{{p}} dx = {number(backward, 3)}, "
            "which charges q for doing what p does not",
        ]
        reached = [side for side, at in (("left", -gap / 2), ("right", gap / 2)) if abs(at - μ) <= 2 * σ]
        reach = ("neither bump", f"the {''.join(reached)} bump only", "both bumps")[len(reached)]
        description = (
            f"p has bumps at {number(-gap / 2)} and {number(gap / 2)}, each with σ = 1. q has mean "
            f"{number(round(μ, 2))} and deviation {number(σ, 2)}. Within two deviations, it reaches {reach}."
        )
        return Frame(
            [*curves(x, p, q, there, back, 0.42), *self.comparison(p / p.sum(), q / q.sum())],
            formulas,
            description,
        )

    def comparison(self, p: np.ndarray, q: np.ndarray) -> list[Panel]:
        """The student's KL against the true one, as the second distribution slides from q back to p."""
        if not self.student:
            return []
        if len(p) > MOST:
            self.also_try()  # first, so that a difference is told on numbers that can be checked by hand
        shares = np.linspace(1, 0, 11)
        blends = [share * q + (1 - share) * p for share in shares]
        truth = np.array([self.scope.run("p kl q", p=p, q=blend) for blend in blends])
        results = [self.yours(value, p=p, q=blend) for value, blend in zip(truth, blends, strict=True)]
        yours = np.array([np.nan if result is None else result for result in results])
        top = ceiling(np.abs(np.r_[truth, yours]), least=0.25)
        panel = Panel(
            "KL from p to a blend of p and q",
            x=(-0.03, 1.03),
            y=(-top if (yours < -top / 10).any() else -top / 10, top),
            xticks={0: "p", 0.5: "half and half", 1: "q"},
            ylabel="nats",
        )
        panel.line(shares, truth, INK, label="truth")
        panel.dots(shares, yours, PURPLE, marker="x", size=7, label=self.student.name)
        return [panel]


def curves(
    x: np.ndarray, p: np.ndarray, q: np.ndarray, there: np.ndarray, back: np.ndarray, height: float
) -> list[Panel]:
    both = Panel("Two densities", x=(-8, 8), y=(0, height), xlabel="x", ylabel="density", grows=True)
    both.band(x, 0, p, BLUE)
    both.line(x, p, BLUE, label="p")
    both.line(x, q, ORANGE, style="--", label="q")
    top = ceiling(np.r_[there, back])
    parts = Panel(
        "Each KL is the area under a curve", x=(-8, 8), y=(-max(0.4, top / 8), top), xlabel="x", grows=True
    )
    parts.band(x, 0, there, GREEN)
    parts.line(x, there, GREEN, label="p log(p/q)")
    parts.line(x, back, GREY, style="--", label="q log(q/p)")
    return [both, parts]


def ceiling(values: np.ndarray, least: float = 0.5) -> float:
    """A top for the axis that changes only in large steps, so that the picture holds still."""
    largest = values[np.isfinite(values)].max(initial=least)
    return float(least * 4 ** np.ceil(np.log2(largest / least) / 2))


def listed(values: Any) -> str:
    return ", ".join(number(value) for value in values)


def added(terms: np.ndarray) -> str:
    return " + ".join(number(term) for term in terms).replace("+ −", "− ")


def identity(entropy: float, divergence: float, cross: float) -> str:
    values = f"{number(entropy)} + {number(divergence)} = {number(cross)}"
    return f"cross-entropy H(p, q) = entropy H(p) + KL(p ‖ q) = {values}"


def directions(forward: float, backward: float) -> str:
    if forward < 1e-12 and backward < 1e-12:
        return "They are the same, so KL is 0 both ways."
    return f"KL(p ‖ q) is {number(forward)} nats, and KL(q ‖ p) is {number(backward)}."
