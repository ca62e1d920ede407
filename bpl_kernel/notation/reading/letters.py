"""Splits a run of letters into names and words: aVar is a times Var, xy is x times y, and rain is a word."""

import re
from collections.abc import Collection

from bpl_kernel.notation.reading.spellings import WORDS, word_spelled

INDEX_LETTERS = frozenset("ijklmnt")
GREEK_OR_PRODUCT = ("mu", "nu")  # a product where both letters are names
# Letters that people multiply by writing them side by side. A longer run with any other letter is a word.
_PRODUCT = re.compile("(?:[abcfgkmnpqrxyzABCEFHNPUWXYZ]|(?<=[A-Z])u(?=[A-Z]))*(?:d[xyztuv])*")
_INSIDE = {
    word: spelled
    for word, spelled in WORDS.items()
    if spelled[0] == "NAME"
    or word
    in [
        "log",
        "ln",
        "exp",
        "sqrt",
        "sin",
        "cos",
        "tan",
        "tanh",
        "min",
        "max",
        "det",
        "var",
        "cov",
        "sum",
        "abs",
        "Pr",
    ]
}
_INSIDE |= {word.capitalize(): WORDS[word] for word in ("var", "cov", "log", "exp")} | {"KL": WORDS["kl"]}
del _INSIDE["lam"], _INSIDE["eps"]
_EMBEDDED = re.compile(
    "(" + "|".join(sorted(_INSIDE, key=len, reverse=True)) + "|(?<![a-z])(?:and|or|not)(?=[A-Z]|not))"
)
_ACCENTED = re.compile(r"([A-Za-z]+?)(bar|hat|tilde)")

_ACRONYMS = frozenset(
    """TP TN FP FN TPR FPR TNR FNR AP IOU IoU AUC ROC MSE MAE CE BCE NLL FID RSS TSS ESS SSE SSR SST AIC BIC
    PPL IS KID PE TF IDF GAE MI TD UCB IG WER MMD SNR DCG MLE MAP VAE GAN tp tn fp fn lr""".split()  # noqa: SIM905
)

_SHORT_CALLS = ("do", "pa", "sg", "ch")
Split = tuple[str, str, int]  # token type, token text, letters used


def _is_acronym(run: str) -> bool:
    is_long = run.isupper() and len(set(run)) > 3 and not set(run) & set("WXYQ")
    return run in _ACRONYMS or (is_long and run.lower() not in ("relu", "sqrt"))


def split_letters(run: str, known: Collection[str], called: bool, lenient: bool) -> list[Split]:
    """`known` are the names that the question uses. `called` says whether a bracket follows."""
    if len(run) == 1 or run in known or run in ("from", "range"):
        return [("NAME", run, len(run))]
    ours = all(letter in known for letter in run)
    if lenient and not ours and _is_acronym(run):
        return [("NAME", run, len(run))]
    if ours and run in GREEK_OR_PRODUCT and WORDS[run][1] not in known:
        return [("NAME", letter, 1) for letter in run]
    if (spelled := word_spelled(run)) and (called or not (run == "kl" or (ours and spelled[0] == "FAMILY"))):
        return [(*spelled, len(run))]
    found = _ACCENTED.fullmatch(run)
    if found and found[1] not in "tw" and (len(found[1]) == 1 or WORDS.get(found[1], "_")[0] == "NAME"):
        return [*split_letters(found[1], known, False, lenient), ("POSTFIX", found[2], len(found[2]))]
    ends_in_call = run[-1] in "fgpqEP" or (_EMBEDDED.search(run[1:]) and not _EMBEDDED.split(run)[-1])
    is_word = (
        run in _SHORT_CALLS
        or bool(re.fullmatch("[A-VZ][aeilmort]", run))
        or (run.isupper() and len(run) > 2 and not set(run) & set("XYZW"))
    )
    if (
        lenient
        and called
        and not ours
        and (is_word or ((run.isupper() or len(run) > 2) and not ends_in_call))
    ):
        return [("NAME", run, len(run))]
    parts: list[Split] = []
    if (
        re.fullmatch("[a-z]{3,}", run)
        and len(re.findall("[aeiou]", run)) == 1
        and run[0] != "a" != run[-1]
        and not ours
        and not _EMBEDDED.search(run)
        and run.isalpha()
        and "a" not in known
    ):
        return [("NAME", run, len(run))]  # car, and not c times a times r
    for position, part in enumerate(_EMBEDDED.split(run)):
        if position % 2:
            parts.append((*(_INSIDE.get(part) or WORDS[part]), len(part)))
        elif (
            len(run) == 2
            or _PRODUCT.fullmatch("".join(c for c in part if c not in known))
            or len(part) == 1
            or (lenient and (part.isupper() or not re.search("[aeiou]", part) or len(part) == 2))
        ):
            parts += [("NAME", letter, 1) for letter in part]
        else:
            return [("NAME", run, len(run))]
    return parts


def split_subscript(run: str) -> list[Split]:
    """In braces, ij is two indices, theta is a letter, and data is a label."""
    spelled = WORDS.get(run)
    if spelled and spelled[0] == "NAME":
        return [(*spelled, len(run))]
    if run in ("in", "pa", "ML", "KL", "MC", "CE", "PL", "LS") or (len(run) > 2 and not _indices(run)):
        return [("TEXT", run, len(run))]
    return [("NAME", letter, 1) for letter in run]


def _indices(run: str) -> bool:
    return (
        INDEX_LETTERS.union("bcdhw").issuperset(run)
        and run not in ("min", "init", "lin", "hid", "dim", "mid")
    ) or run in (
        "XYZ",
        "xyz",
    )


def unbraced_subscript(run: str, ahead: str, after_operator: bool) -> int:
    """How many of the letters after a bare _ are the subscript: all of x_ij and p_data, one of x_iy_i."""
    if WORDS.get(run, "_")[0] == "NAME" or run in ("KL", "XY", "max", "min"):
        return len(run)
    if after_operator or ((len(run) == 2 and ahead.startswith(("_", "^"))) and not _indices(run)):
        return 1
    if re.fullmatch("[ijk][bhw]", run) and ahead.startswith("^"):  # y_iw^T
        return 1
    if _indices(run) and not ahead.startswith("_"):
        return len(run)
    return (
        len(run)
        if (len(run) > 2 and len(split_letters(run[1:], (), False, False)) == 1 and not word_spelled(run[1:]))
        or run in ("new", "old", "MLE", "MAP", "in")
        else 1
    )
