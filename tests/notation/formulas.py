"""Seeded random formulas, as text, for the property tests."""

from random import Random


def event(random: Random, depth: int) -> str:
    if depth <= 0:
        return random.choice(
            ["A", "B", "C", "X > 2", "Y = 1", "X ≤ Y + 2", "1 < X ≤ 4", "X ∈ {1, 3}", "X ≠ a", "Ω"]
        )
    a, b = (f"({event(random, depth - random.choice((1, 2)))})" for _ in range(2))
    return random.choice([f"{a} ∩ {b}", f"{a} or {b}", f"{a}^c", f"not {a}", rf"{a} \setminus {b}"])


def quantity(random: Random, depth: int, names: tuple[str, ...] = ()) -> str:
    """A formula in which `names` may stand free."""
    if depth <= 0:
        return random.choice(["1", "2", "3", "0.5", "a", "b", f"P({event(random, 0)})", *names * 3])

    def part(*more: str) -> str:
        return f"({quantity(random, depth - random.choice((1, 1, 2)), names + more)})"

    def inner(*own: str) -> str:
        return f"({quantity(random, depth - 1, tuple(n for n in names if n.islower()) + own)})"

    makers = [
        lambda: f"{part()} + {part()}",
        lambda: f"{part()} - {part()} + {part()}",
        lambda: f"{part()} * {part()} * {part()}",
        lambda: f"{part()} / {part()}",
        lambda: f"-{part()}",
        lambda: f"{part()}^2",
        lambda: f"abs{part()}",
        lambda: f"log(1 + {part()}^2) * {part()}",
        lambda: f"sqrt(abs{part()})",
        lambda: f"e^(-abs{part()})",
        lambda: f"max({part()}, {part()})",
        lambda: f"P({event(random, 2)})",
        lambda: f"P({event(random, 1)} | {event(random, 1)})",
        lambda: f"E[{inner('X', 'Y')}]",
        lambda: f"E[{inner('X')} | {event(random, 1)}]",
        lambda: f"E[X * E[{inner('X')} | Y]]",
        lambda: f"Var({inner('X', 'Y')})",
        lambda: f"Var({inner('X')} | {event(random, 0)})",
        lambda: f"Cov({inner('X')}, {inner('Y')})",
        lambda: rf"\sum_x p(x) * {part('x')}",
        lambda: rf"\sum_x \sum_y p(y|x) q(x) * {part('x', 'y')}",
        lambda: rf"\sum_{{k=1}}^{{3}} {part('k')}",
        lambda: rf"\prod_{{k=1}}^{{2}} {part('k')}",
        lambda: f"E_{{x ~ q}}[{inner('x')}]" if "x" not in names else "H(p)",
        lambda: f"Var_{{r ~ Bernoulli(1/4)}}({inner('r')})" if "r" not in names else "H(X, Y)",
        lambda: f"E_{{s ~ Binomial(3, 1/3)}}[{inner('s')}]" if "s" not in names else "H(Y | X)",
        lambda: random.choice(["KL(p || q)", "H(p, q)", "H(X)", "JSD(p || q)", "SD(X)", "Corr(X, Y)"]),
    ]
    return random.choice(makers)()
