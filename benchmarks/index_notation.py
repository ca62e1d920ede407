"""Index notation against the tacit form of the same model, with NumPy beside them.

Each model runs at a lesson's size and at two larger ones, forward and under ∂.
Times are the best of alternating rounds.
Peak memory is the growth of a fresh process's resident set during one call.

    python benchmarks/index_notation.py [--rounds N] [--scale X] [--threads N] [--no-memory] [MODEL ...]

Each named form has a fixed cost, which `--scale 0.1` brings out. Exits with 1 if a ratio misses its limit.
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from basedpl import bpl

from bpl_kernel.interpreter.dialect import prelude, translate

MEMORY_LIMIT = 2.0
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    """Both forms are dfns of a record of parameters, and read their data from `x` and `y`.

    `§` marks the result. For the gradient, a sum of squares takes its place.
    """

    name: str
    limit: float
    sizes: tuple[int, int]
    shapes: Callable[[int], dict[str, tuple[int, ...]]]
    tacit: str
    index: str
    numpy: Callable[[Arrays], tuple[np.ndarray, Callable[[], Arrays]]]


# Each NumPy model gives its value, and a function for the gradient of the sum of that value's squares.


def product(a: Arrays):
    z = a["x"] @ a["w"]
    return z, lambda: {"w": a["x"].T @ (2 * z)}


def scores(a: Arrays):
    z = a["q"] @ a["k"].swapaxes(-1, -2)
    return z, lambda: {"q": 2 * z @ a["k"], "k": 2 * z.swapaxes(-1, -2) @ a["q"]}


def network(a: Arrays):
    hidden = np.tanh(a["x"] @ a["w"] + a["b"])
    error = a["y"] - hidden @ a["v"]

    def gradient() -> Arrays:
        back = np.outer(-2 * error, a["v"]) * (1 - hidden**2)
        return {"w": a["x"].T @ back, "b": back.sum(0), "v": -2 * error @ hidden}

    return error, gradient


def attention(a: Arrays):
    x, w, wo = a["x"], a["w"], a["wo"]
    (batch, tokens, features), width = x.shape, w.shape[-1]
    q, k, v = np.tensordot(x, w, 1).transpose(2, 0, 3, 1, 4)
    s = q @ k.swapaxes(-1, -2) / np.sqrt(width) + np.triu(np.full((tokens, tokens), -1e9), 1)
    weights = np.exp(s - s.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    merged = (weights @ v).swapaxes(1, 2).reshape(batch, tokens, -1)
    z = merged @ wo

    def gradient() -> Arrays:
        d_heads = (2 * z @ wo.T).reshape(batch, tokens, -1, width).swapaxes(1, 2)
        d_weights = d_heads @ v.swapaxes(-1, -2)
        d_s = weights * (d_weights - (d_weights * weights).sum(-1, keepdims=True)) / np.sqrt(width)
        parts = np.stack([d_s @ k, d_s.swapaxes(-1, -2) @ q, weights.swapaxes(-1, -2) @ d_heads])
        d_w = x.reshape(-1, features).T @ parts.transpose(1, 3, 0, 2, 4).reshape(batch * tokens, -1)
        return {"w": d_w.reshape(w.shape), "wo": np.tensordot(merged, 2 * z, ((0, 1), (0, 1)))}

    return z, gradient


def _product(name: str, formula: str) -> Model:
    index = "{[[n i] h]←•index[⍴x ⊢/⍴⍵.w] ⋄ §" + formula + "}"
    return Model(
        name, 1.3, (512, 5120), lambda n: {"x": (n, 256), "w": (256, 512)}, "{§x+.×⍵.w}", index, product
    )


MODELS = [
    _product("inner-product", "x.[n i]+.×⍠i⁝⍵.w.[i h]"),
    _product("fold-of-product", "+/⍠i⁝x.[n i]×⍵.w.[i h]"),
    Model(
        "scores",
        1.3,
        (16, 160),
        lambda n: {"q": (n, 4, 128, 64), "k": (n, 4, 128, 64)},
        "{§⍵.q+.×⍤2[0 1 3 2]⍉⍵.k}",
        "{[[b h t j] u]←•index[⍴⍵.q (⍴⍵.k)₂] ⋄ §⍵.q.[b h t j]+.×⍠j⁝⍵.k.[b h u j]}",
        scores,
    ),
    Model(
        "uneven-scores",
        1.3,
        (48, 480),
        lambda n: {"q": (n, 192, 48), "k": (n, 160, 48)},
        "{§⍵.q+.×⍤2[0 2 1]⍉⍵.k}",
        "{[[b t j] u]←•index[⍴⍵.q (⍴⍵.k)₁] ⋄ §⍵.q.[b t j]+.×⍠j⁝⍵.k.[b u j]}",
        scores,
    ),
    Model(
        "network",
        1.5,
        (1024, 10240),
        lambda n: {"x": (n, 256), "y": (n,), "w": (256, 256), "b": (256,), "v": (256,)},
        "{§y-(7○⍵.b(+⍤1)x+.×⍵.w)+.×⍵.v}",
        """{
          [[n i] h]←•index[⍴x ≢⍵.b]
          hidden←7○⍵.b.[h]+x.[n i]+.×⍠i⁝⍵.w.[i h]
          §y.[n]-hidden+.×⍠h⁝⍵.v.[h]
        }""",
        network,
    ),
    Model(
        "attention",
        1.5,
        (16, 160),
        lambda n: {"x": (n, 64, 128), "w": (128, 3, 4, 32), "wo": (128, 128)},
        """{
          [q k v]←1 3 0 2 4⍉x+.×⍵.w
          s←mask(+⍤2)(q+.×⍤2[0 1 3 2]⍉k)÷√⊢/⍴q
          e←*s-⌈/s
          §((⍴x)⍴0 2 1 3⍉(e÷+/e)+.×⍤2⊢v)+.×⍵.wo
        }""",
        """{
          [[b t d] u [r h j]]←•index[⍴x (⍴x)₁ 1↓⍴⍵.w]
          [q k v]←:[r b t h j]⍉⁻¹x.[b t d]+.×⍠d⁝⍵.w.[d r h j]
          s←mask.[t u]+(q.[b t h j]+.×⍠j⁝k.[b u h j])÷√≢j
          e←*s-⌈/⍠u⁝s
          read←(e÷+/⍠u⁝e)+.×⍠u⁝v.[b u h j]
          §:[b t d]⍉⁻¹+/⍠[h j]read×⍵.wo.[j+(≢j)×h d]
        }""",
        attention,
    ),
]


def prepare(model: Model, size: int, gradient: bool) -> dict[str, Callable[[], object]]:
    """A call for each form. Each returns NumPy arrays, so that no lazy result is left uncomputed."""
    random = np.random.default_rng(0)
    arrays = {name: random.normal(0, 0.1, shape) for name, shape in model.shapes(size).items()}
    data = {name: array for name, array in arrays.items() if name in ("x", "y")}
    parameters = {name: array for name, array in arrays.items() if name not in data}
    bpl(prelude())
    bpl("mask←¯1E9×<⊗⍨⍳64", parameters=parameters, **data)

    def form(source: str) -> Callable[[], object]:
        function = bpl(
            translate(source.replace("§", "+/,⊼") + "∂" if gradient else source.replace("§", "")).code
        )
        argument = bpl("parameters")
        if not gradient:
            return lambda: np.asarray(function(argument), order="C")
        return lambda: (lambda found: {name: np.asarray(found[name]) for name in parameters})(
            function(argument)
        )

    def peer() -> object:
        value, backward = model.numpy(arrays)
        return backward() if gradient else value

    return {"tacit": form(model.tacit), "index": form(model.index), "numpy": peer}


def check(calls: dict[str, Callable[[], object]]) -> None:
    expected = calls["numpy"]()
    for form in ("tacit", "index"):
        found = calls[form]()
        pairs = (
            [(found[name], expected[name]) for name in expected]
            if isinstance(found, dict)
            else [(found, expected)]
        )
        for ours, theirs in pairs:
            np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9, err_msg=form)


def best_times(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    best = dict.fromkeys(calls, float("inf"))
    # NumPy goes last, because its threads spin for a while after a call and would slow the next form.
    for group in (["tacit", "index"], ["numpy"]):
        for _ in range(rounds):
            for form in group:
                start = time.perf_counter()
                calls[form]()
                best[form] = min(best[form], time.perf_counter() - start)
    return best


def peak_megabytes(call: Callable[[], object]) -> float:
    def status(field: str) -> float:
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    call()
    return status("VmHWM") - before


def peak_in_new_process(model: Model, size: int, gradient: bool, form: str, threads: int) -> float:
    what = [model.name, str(size), str(int(gradient)), form]
    command = [sys.executable, __file__, "--threads", str(threads), "--peak", *what]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def main() -> int:
    models = {model.name: model for model in MODELS}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", help=f"any of: {', '.join(models)}")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--threads", type=int, default=0, help="BPL's threads; 0 is one for each core")
    parser.add_argument("--no-memory", action="store_true", help="peak memory needs Linux")
    parser.add_argument("--peak", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.models) - set(models):
        parser.error(f"there is no model called {min(unknown)}")
    bpl(f'•prefs ["threads":{options.threads}]')
    if options.peak:
        name, size, gradient, form = options.peak
        prepare(models[name], 1, gradient == "1")[form]()  # pages the interpreter's own code in
        print(peak_megabytes(prepare(models[name], int(size), gradient == "1")[form]))
        return 0

    memory = not options.no_memory and sys.platform == "linux"
    print("| model | rows | pass | tacit ms | index ms | NumPy ms | index/tacit | limit | peak MB | ratio |")
    print("|---" * 10 + "|")
    missed = False
    for model in (models[name] for name in options.models or models):
        for size in (max(1, round(size * options.scale)) for size in (model.sizes[0] / 4, *model.sizes)):
            for gradient in (False, True):
                calls = prepare(model, size, gradient)
                check(calls)
                times = best_times(calls, options.rounds)
                ratio = times["index"] / times["tacit"]
                row = [model.name, size, "∂" if gradient else "forward"]
                row += [*(f"{1000 * seconds:.2f}" for seconds in times.values()), f"{ratio:.2f}", model.limit]
                missed |= ratio > model.limit
                if memory:
                    tacit, index = (
                        peak_in_new_process(model, size, gradient, form, options.threads)
                        for form in ("tacit", "index")
                    )
                    row += [f"{tacit:.0f}, {index:.0f}", f"{index / tacit:.2f}"]
                    missed |= index > MEMORY_LIMIT * tacit
                print("| " + " | ".join(map(str, row)) + " |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
