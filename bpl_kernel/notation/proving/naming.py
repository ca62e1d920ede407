"""Finds the rules that a reason names, as students name them."""

import difflib
import re
import unicodedata
from functools import lru_cache

from bpl_kernel.notation.proving.rule import Rule
from bpl_kernel.notation.proving.rules.algebra import ALGEBRA
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.rules.loose import DEFINITION, LOOSE

_DEFINING = frozenset(["definition", "definitions", "def", "defn"])
_FILLER = _DEFINING | frozenset(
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
        "what",
        "inequality",
        "since",
        "because",
        "as",
        "with",
        "at",
        "it",
        "its",
    ]
)
_LETTERS = {"E": "expectation", "𝔼": "expectation", "H": "entropy", "1": "one", "Ω": "omega"}
_VARIANCE = "(?:co)?variances?"
# Phrases whose meaning is in a word that is otherwise passed over, or is split by a hyphen.
_JOINED = {
    r"(?:\bnon-?|\b(?:not|never) )\s?negativ\w+|(?:≥|>=|\\geq?)\s*0\b": " nonnegative ",
    r"\b(co|bi|sub|re)-(?=[a-z])": r"\1",
    rf"\b(?:propert\w+|rules?) (?:of|for) (?:the )?{_VARIANCE}(?: +and +{_VARIANCE})?": "variancerules",
    r"\b(?:co)?variance (?:rules|propert\w+)": "variancerules",
    r"\b(?:is|as) a function of\b": "towik",
    r"\b(?:does not|doesn['’]t|do not) depend on\b|\bnot random\b": "constant",
    r"\blinear\w* in (?:the |its )?\w+ (?:argument|slot|entry)": "bilinearity",
    r"\b(?:is an?|are) (?:valid |probability )*(?:distribution|p[md]f|densit|mass func)\w*": "normalised",
    r"\b(?:expect\w+|mean|E) (?:distributes|splits|is additive)(?: over (?:a |the )?sums?)?": "linearity",
    r"\b(?:(?:pull|tak|bring|mov)\w* (?:in|out) )?what(?: is|['’]s) known": "towik",
    r"\bha(?:s|ve) (?:the same |zero )?(?:mean|variance|expectation)\b(?! of)": "assumption",
    r"\bimplies\b|\bis contained in\b": "subset",
    r"\b(?-i:[EH])(?=[(\[])": " ",
    r"\bsame distribution\b": "identically distributed",
    r"\bC[-–.]S\b": "cauchy",
    r"\bmarkov property": "independence",
    r"\bbinomial (?:theorem|formula)": "binomialtheorem",
    r"\bpropert\w+ of (?:the )?expect\w+": "linearity",
}
_NOT_RULES = [frozenset(["linearity", "variance"]), frozenset(["central", "limit"])]


_OF_ALGEBRA = re.compile(
    r"(?i)\b(?:fraction|numerator|denominator|bracket|parenthes|terms?\b|sides?\b|signs?\b|sums?\b|root|"
    r"reciprocal|power|ratio|quotient|minus|zero|flip|invert|mov|add|subtract|tidy|clean|collect|gather|"
    r"complet|writ|rewrit|separat|merg|negat|bring|insert|introduc|remov|isolat|absorb|group|break|pull|fact)"
)
_OF_A_RESULT = re.compile(r"(?i)\b(?:theorem|lemma|law|principle|inequality|corollary|conjecture)|\w['’]s\b")


def describes_algebra(text: str) -> bool:
    """Whether words that name no rule say what is done to a formula, and cite no result."""
    is_about_line = re.match(r"(?:since|because|as)\b.*(?:\b[b-zA-Z\d]\b|[=<>≤≥\\])", text)
    return bool(is_about_line or _OF_ALGEBRA.search(text)) and not _OF_A_RESULT.search(text)


def words_of(text: str) -> list[str]:
    for phrase, word in _JOINED.items():
        text = re.sub(phrase, word, text, flags=re.IGNORECASE)
    text = re.sub(r"\\(?:text|math|operator)\w*|['’.]", "", text)
    words = [_LETTERS.get(word, word) for word in re.findall(r"[^\W_]+", text)]
    plain = [unicodedata.normalize("NFKD", word).casefold().replace("iz", "is") for word in words]
    return [re.sub(r"\W", "", word) for word in plain if len(word) > 1 or word.isdigit()]


def key_words(name: str) -> frozenset[str]:
    return frozenset(words_of(name)) - _FILLER


_BY_WORDS = {
    key_words(name): rule for rule in (*RULES, *LOOSE) for name in (rule.name, *rule.synonyms.split("; "))
}
_VOCABULARY = sorted({word for words in _BY_WORDS for word in words} | _FILLER)
_ONLY_ALONE = frozenset(
    ["2", "3", "first", "second", "third", "sum", "out", "joint", "product", "mean", "conditional"]
)


@lru_cache(maxsize=4096)
def _spelled(word: str) -> str:
    """“Dependence” and “nonlinearity” are other words, and not slips of the finger."""
    if word in _VOCABULARY or not 3 < len(word) < 25:
        return word
    return next((w for w in difflib.get_close_matches(word, _VOCABULARY, 3, 0.8) if w[0] == word[0]), word)


def _exactly(text: str) -> Rule | None:
    words = set(map(_spelled, words_of(text)))
    return DEFINITION if words <= _FILLER and words & _DEFINING else _BY_WORDS.get(frozenset(words - _FILLER))


def _mentioned(text: str) -> list[Rule]:
    """The rules whose names are among the words, longest names first, with no word used twice."""
    words = set(map(_spelled, words_of(text)))
    if words - _FILLER in _NOT_RULES:
        return []
    found = []
    for name in sorted(_BY_WORDS, key=len, reverse=True):
        if name <= words and not name <= _ONLY_ALONE:
            found.append(_BY_WORDS[name])
            words -= name
    return found or [DEFINITION] * bool(words & _DEFINING)


def rules_called(text: str) -> tuple[Rule, ...]:
    """The rules that `text` lists, forgiving case, spelling and synonyms. Empty if one is unknown."""
    if rule := _exactly(text):
        return (rule,)
    parts = [_exactly(part) for part in _parts(text)]
    return tuple(dict.fromkeys(filter(None, parts))) if all(parts) else ()


def is_plain_name(text: str) -> bool:
    """Whether the words are only names of rules, so that nothing in them was passed over."""
    return set(map(_spelled, words_of(text))) <= set(_VOCABULARY)


def _parts(text: str) -> list[str]:
    return [part for part in re.split(r"[,;+&/]|\b(?:and|then)\b", text) if set(words_of(part)) - _FILLER]


@lru_cache(maxsize=1024)
def rules_named(text: str) -> tuple[Rule, ...]:
    """As `rules_called`, and also where the names come with a remark or in a sentence."""
    if len(text) > 200:
        return ()
    without_remark = re.split(
        r"(?<=\w)\s*(?::|\s\()|(?<=\s)(?:since|because|as|with(?=.*=)|applied)\b", text
    )[0]
    for candidate in (text, without_remark):
        if found := rules_called(candidate):
            return found
    for candidate in (without_remark, text):
        parts = [rules_called(part) or _mentioned(part) for part in _parts(candidate)]
        if mentioned := [rule for part in parts for rule in part] or _mentioned(candidate):
            return tuple(dict.fromkeys(rule for rule in mentioned if rule is not ALGEBRA)) or (ALGEBRA,)
    return ()
