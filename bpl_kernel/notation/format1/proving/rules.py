"""The rules that a line of a proof may cite, and the names that people call them by."""

import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Rule:
    name: str
    says: str
    readings: tuple[str, ...]  # the relaxed models that it may be tested in, the plainest first
    synonyms: str


RULES = (
    Rule(
        "algebra",
        "arithmetic, logarithms, rearranging finite sums, and set identities; nothing about P, p, E or Var",
        ("algebra",),
        "arithmetic; simplifying; simplify; simplification; expanding; expand; expansion; expanding square; "
        "expanding brackets; factoring; factorising; factor; rearranging; "
        "rearrange; rearrangement; cancelling; "
        "cancel; cancellation; collecting terms; commutativity; associativity; distributivity; distributive; "
        "set identity; set identities; set algebra; set theory; de morgan; "
        "de morgans; logarithms; log; logs; "
        "linearity sums; splitting sum; given; assumption; substitution; algebraic manipulation",
    ),
    Rule(
        "definition of conditional probability",
        "P(A | B) = P(A ∩ B) / P(B), and p(y | x) = p(x, y) / p(x)",
        ("conditional",),
        "conditional; conditioning; product; multiplication; chain; cond prob; conditional prob; "
        "conditional distribution; product probability; chain probability",
    ),
    Rule(
        "additivity",
        "P(A ∪ B) = P(A) + P(B), for events that cannot both happen",
        ("additivity",),
        "additive; addition; finite additivity; countable additivity; "
        "disjoint; disjointness; disjoint events; "
        "disjoint union; mutually exclusive; mutually exclusive events; third; 3; kolmogorovs third; "
        "additivity probability; additivity disjoint events",
    ),
    Rule(
        "probabilities sum to one",
        "P(Ω) = 1, and Σₓ p(x) = 1",
        ("one",),
        "sum one; sums one; probability sums one; probability sum one; probabilities add one; probs sum one; "
        "probabilities add up one; masses sum one; pmf sums one; "
        "normalisation; normalised; total probability one; "
        "second; 2; kolmogorovs second; unit measure; omega one",
    ),
    Rule(
        "marginalisation",
        "Σ_y p(x, y) = p(x)",
        ("marginal",),
        "marginal; marginals; marginalising; marginalise; marginalising out; marginal distribution; "
        "marginal probability; summing out; sum out; sum",
    ),
    Rule(
        "definition of expectation",
        "E[f(X)] = Σₓ f(x) p(x), with a given distribution's masses filled in",
        ("expectation", "expectation joint", "expectation values"),
        "expected value; mean; expectations; lotus; unconscious statistician",
    ),
    Rule("definition of variance", "Var(X) = E[(X − E[X])²]", ("variance",), "var"),
    Rule("definition of covariance", "Cov(X, Y) = E[(X − E[X])(Y − E[Y])]", ("covariance",), "cov"),
    Rule(
        "definition of KL",
        "KL(p ‖ q) = Σₓ p(x) log(p(x) / q(x))",
        ("divergence", "divergence mean"),
        "kl divergence; divergence; kullback leibler; kullback leibler divergence; relative entropy; "
        "dkl; jsd",
    ),
    Rule(
        "definition of entropy",
        "H(p) = −Σₓ p(x) log p(x), and H(p, q) = −Σₓ p(x) log q(x)",
        ("entropy", "entropy mean"),
        "cross entropy; crossentropy",
    ),
    Rule(
        "linearity of expectation",
        "E[aX + bY + c] = a E[X] + b E[Y] + c",
        ("linearity",),
        "linearity; linear; expectation linear; linearity expectations; linearity expected value; "
        "linearity mean",
    ),
    Rule(
        "independence",
        "P(A ∩ B) = P(A) P(B), and p(x, y) = p(x) p(y), where that independence is given",
        (
            "independence",
            "independence complements",
            "independence products",
            "independence products scaled",
            "independence covariance",
        ),
        "independent; indep; iid; conditional independence; given independence; independence assumption",
    ),
    Rule(
        "complement rule",
        "P(Aᶜ) = 1 − P(A)",
        ("complement",),
        "complements; complementation; complementary events",
    ),
    Rule("Bayes' rule", "P(A | B) = P(B | A) P(A) / P(B)", ("bayes", "bayes background"), "bayess; baye"),
    Rule(
        "law of total probability",
        "P(B) = P(B | A) P(A) + P(B | Aᶜ) P(Aᶜ), and p(x) = Σ_y p(x | y) p(y)",
        ("total", "total joint", "total background"),
        "total prob; ltp; lotp; partition",
    ),
)
ALGEBRA = RULES[0]

_FILLER = frozenset(
    [
        "the",
        "of",
        "to",
        "is",
        "are",
        "and",
        "by",
        "rule",
        "rules",
        "law",
        "laws",
        "theorem",
        "formula",
        "property",
        "properties",
        "axiom",
        "definition",
        "definitions",
        "def",
        "defn",
        "using",
        "use",
        "applying",
        "twice",
        "again",
        "simple",
        "basic",
        "some",
        "for",
        "on",
        "in",
        "over",
        "an",
    ]
)
_LETTERS = {"E": "expectation", "𝔼": "expectation", "H": "entropy", "1": "one", "Ω": "omega"}


def _words(text: str) -> list[str]:
    text = re.sub(r"\\(?:text|math|operator)\w*|['’.]", "", text)
    words = [_LETTERS.get(word, word) for word in re.findall(r"[^\W_]+", text)]
    plain = [unicodedata.normalize("NFKC", word).casefold().replace("iz", "is") for word in words]
    return [word for word in plain if len(word) > 1 or word.isdigit()]


_BY_WORDS = {
    frozenset(_words(name)) - _FILLER: rule
    for rule in RULES
    for name in (rule.name, *rule.synonyms.split("; "))
}
_VOCABULARY = sorted({word for words in _BY_WORDS for word in words} | _FILLER)


def _one_rule(text: str) -> Rule | None:
    words = _words(text)
    if len(words) > 12:
        return None
    # "dependence" and "nonlinearity" are other words, and not slips of the finger.
    spelled = [
        word if word in _VOCABULARY else next((w for w in _near(word) if w[0] == word[0]), word)
        for word in words
    ]
    return _BY_WORDS.get(frozenset(spelled) - _FILLER)


@lru_cache(maxsize=4096)
def _near(word: str) -> list[str]:
    return difflib.get_close_matches(word, _VOCABULARY, 3, 0.78) if 3 < len(word) < 25 else []


@lru_cache(maxsize=1024)
def rules_named(text: str) -> tuple[Rule, ...]:
    """The rules that `text` names, forgiving case, spelling, synonyms and a remark. Empty if unknown."""
    if len(text) > 200:
        return ()
    without_remark = re.split(r"(?<=\w)\s*[(:]|\b(?:since|because|as|with)\b", text)[0]
    for candidate in (text, without_remark, without_remark.partition(",")[0]):
        if rule := _one_rule(candidate):
            return (rule,)
        parts = [_one_rule(part) for part in re.split(r"[,;+&/]|\b(?:and|then)\b", candidate) if _words(part)]
        if parts and all(parts):
            return tuple(dict.fromkeys(rule for rule in parts if rule))
    return ()
