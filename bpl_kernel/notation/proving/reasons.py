"""What the reason on a line cites: rules by name, results by name, or a fact that it states."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.errors import NotationError
from bpl_kernel.notation.giving.gathering import setting_of
from bpl_kernel.notation.proving.naming import (
    describes_algebra,
    key_words,
    rules_called,
    rules_named,
    words_of,
)
from bpl_kernel.notation.proving.results import is_elementary, rule_from
from bpl_kernel.notation.proving.rule import Rule
from bpl_kernel.notation.proving.rules.algebra import ALGEBRA
from bpl_kernel.notation.proving.rules.catalogue import RULES
from bpl_kernel.notation.proving.rules.inequalities import MONOTONICITY
from bpl_kernel.notation.proving.rules.loose import DEFINITION, GIVEN, LOOSE
from bpl_kernel.notation.proving.rules.moments import INDEPENDENCE
from bpl_kernel.notation.proving.steps import Step
from bpl_kernel.notation.proving.truth import FLIPPED, Bench
from bpl_kernel.notation.reading.reader import read
from bpl_kernel.notation.setting import Setting
from bpl_kernel.notation.shape import shape
from bpl_kernel.notation.tree import Node

_FUNCTIONS = r"\b(?:log|ln|exp|sqrt|sum|[Vv]ar|[Cc]ov|KL|[A-Z])\b(?!['’])"
_DESCRIBES = re.compile(r"\S\s+\S|ing$")
MAX_CITED = 2  # rules on one line, besides algebra and what is given


@dataclass(frozen=True)
class Result:
    """Something proved elsewhere, which a line may cite by its name or by stating it."""

    name: str
    claim: str
    given: tuple[str, ...] = ()
    symbols: tuple[tuple[str, str], ...] = ()


def result_in(text: str, given: tuple[str, ...], symbols: tuple[tuple[str, str], ...]) -> Result:
    """From `NAME: CLAIM`."""
    name, _, claim = text.partition(":")
    if not words_of(name) or not claim.strip():
        raise NotationError(f"“{text}” does not name a result.", "Write a name, a colon and a claim.")
    return Result(name.strip(), claim.strip(), given, symbols)


class Refused(Exception):
    """A reason that cannot be used. `fault` is reason, withheld, too large or undecided."""

    def __init__(self, fault: str, message: str) -> None:
        self.fault, self.message = fault, message


def allowed_rules(names: Iterable[str] | None) -> tuple[Rule, ...]:
    if names is None:
        return RULES
    found: list[Rule] = []
    for name in [names] if isinstance(names, str) else names:
        if not (called := rules_called(name)):
            raise NotationError(f"“{name}” is not a rule.", f"The rules are: {listed(RULES)}.")
        found += called
    return tuple(dict.fromkeys(found))


def listed(rules: Iterable[Rule]) -> str:
    return "; ".join(rule.name for rule in rules)


def relation_in(text: str, setting: Setting) -> t.Relation:
    tree = read(text, setting.symbols).tree
    if not isinstance(tree, t.Relation) or len(tree.operators) > 1 or tree.operators[0] not in FLIPPED:
        raise NotationError(
            "A claim is one equation or inequality.", "Write it as LEFT = RIGHT, or LEFT ≤ RIGHT."
        )
    return tree


class Reasons:
    def __init__(
        self, claim: Step, setting: Setting, rules: Sequence[Rule], results: Sequence[Result]
    ) -> None:
        self.setting, self.is_open = setting, tuple(rules) == RULES
        self.claim = {shape(claim.before), shape(claim.after)}
        self.results: dict[str, Rule] = {}  # by the shape of what each says
        for result in results:
            own = setting_of(result.given, dict(result.symbols), result.claim)
            relation = relation_in(result.claim, own)
            fixed = {name.key for fact in own.givens for name in fact.names}
            rule = rule_from(result.name, result.claim, relation, fixed)
            if set(map(shape, relation.sides)) != self.claim:
                self.results[shape(relation)] = rule
        self.rules = (*rules, *self.results.values())
        self.facts = [
            rule_from("given", "what is given", fact, {name.key for name in fact.names})
            for fact in setting.givens
            if _is_relation(fact)
            and isinstance(fact, t.Relation)
            and (fact.operators != ("=",) or setting.unused or not is_elementary(fact))
        ]

    @property
    def offer(self) -> str:
        return "]proof alone lists the rules." if self.is_open else f"You may cite: {listed(self.rules)}."

    def allows(self, rule: Rule) -> bool:
        return rule in self.rules or rule is DEFINITION or (rule in LOOSE and ALGEBRA in self.rules)

    def cited(self, reason: str, step: Step, is_algebra: Callable[[], bool]) -> tuple[Rule, ...]:
        """Raises `Refused` where the reason is unknown, untrue or not allowed.

        Algebra may be described by what it does, as in “flipping the fraction”.
        """
        parts = [part for part in re.split(r"\band\b|;", reason) if part.strip()]
        special = [self._result(part) or self._stated(part, step) for part in parts]
        rest = " and ".join(part for part, found in zip(parts, special, strict=True) if not found)
        named = rules_named(rest) if rest else ()
        for rule in named:
            if not self.allows(rule):
                raise Refused("withheld", f"This proof may not use “{rule.name}”. {self.offer}")
        if not (rules := tuple(dict.fromkeys([*(rule for found in special for rule in found), *named]))):
            if self.allows(ALGEBRA) and _DESCRIBES.search(reason) and is_algebra():
                if describes_algebra(reason):
                    return (ALGEBRA,)
                advice = "The step is algebra: if that is what you mean, say so."
                raise Refused("undecided", f"“{reason[:60]}” is not a rule that is known here. {advice}")
            raise Refused("reason", f"“{reason[:60]}” is not a rule that is known here. {self.offer}")
        if len(set(rules) - {ALGEBRA, *LOOSE}) > MAX_CITED:
            raise Refused("too large", "This line cites more than two rules. Give it a line for each.")
        return rules * 2 if rules == (DEFINITION,) and "definitions" in reason.lower() else rules

    def meanings(self, rules: Sequence[Rule]) -> Iterator[list[Rule]]:
        """Each set of allowed rules that these names may stand for, the plainest first."""
        choices = [[rule, *filter(self.allows, rule.stands_for)] for rule in rules]
        for chosen in product(*choices):
            yield [*chosen, *(self.facts if GIVEN in chosen else ())]

    def _result(self, text: str) -> tuple[Rule, ...]:
        def stems(name: str) -> set[str]:
            return {word.removesuffix("s") for word in key_words(name)}

        named = [rule for rule in self.results.values() if set() < stems(rule.name) <= stems(text)]
        return tuple(sorted(named, key=lambda rule: -len(rule.name))[:1])

    def _stated(self, text: str, step: Step) -> tuple[Rule, ...]:
        """The rules that a formula stands for: “since A ⊆ B”, or “by log t ≤ t − 1”."""
        text = re.sub(r"^\s*(?:since|because|as|the (?:inequality|identity|fact that|bound))\b", "", text)
        text = re.split(r",?\s\(?(?:with|for|applied|where|at|on|when|in the|inside)\b", text)[0].strip()
        fact = None
        is_named = rules_named(re.split(r"[^A-Za-z'’–-]*[(\[\\=<>≤≥]", re.sub(_FUNCTIONS, "(", text))[0])
        if not is_named and re.search(r"[=<>≤≥⊆⊂⊥∼~]|\\(?:[lg]eq?|subset|perp|sim)", text):
            with suppress(NotationError):
                fact = read(text, self.setting.symbols).tree
        if fact is None or isinstance(fact, t.Statements) or _has_words(fact, self.setting):
            return ()
        if found := self.results.get(shape(fact)):
            return (found,)
        if isinstance(fact, t.Independent) and self.allows(INDEPENDENCE):
            return (INDEPENDENCE,)
        if shape(fact) in map(shape, self.setting.givens) or isinstance(fact, t.Draw):
            return (GIVEN,)
        if _is_remark(fact, step):
            return (GIVEN,)
        if not _is_relation(fact) or not isinstance(fact, t.Relation):
            return ()
        if not is_elementary(fact) and (not self.is_open or set(map(shape, fact.sides)) == self.claim):
            raise Refused("withheld", f"This proof may not take “{text}” as known. {self.offer}")
        truth = Bench(self.setting, fact.sides).truth(fact.sides[0], fact.operators[0], fact.sides[1])
        if truth.holds is False:
            raise Refused(
                "reason", f"“{text}” is not always true. {truth.told('its left is', 'its right is')}"
            )
        if truth.holds is None:
            raise NotationError(f"“{text}” cannot be tested. {truth.why}")
        rule = rule_from(text, text, fact)
        is_bound = fact.operators != ("=",) and (t.ZERO in fact.sides or is_elementary(fact))
        return (rule, MONOTONICITY) if is_bound and self.allows(MONOTONICITY) else (rule,)


def _has_words(fact: Node, setting: Setting) -> bool:
    return any(len(name.text) > 2 and name.key not in setting.symbols.keys for name in fact.names)


def _is_relation(fact: Node) -> bool:
    return isinstance(fact, t.Relation) and len(fact.operators) == 1 and fact.operators[0] in FLIPPED


def _is_remark(fact: Node, step: Step) -> bool:
    """Whether it is about the step's own events or values, as x ≥ a is inside a sum over those x."""
    own = {name.key for side in (step.before, step.after) for name in side.names}
    is_plain = is_elementary(fact) and not any(
        isinstance(n, t.Call) and n.function in ("log", "exp") for n in fact.nodes
    )
    has_bare_side = any(isinstance(side, t.Name | t.Number) or t.is_event(side) for side in fact.children)
    return isinstance(fact, t.Relation) and is_plain and has_bare_side and {n.key for n in fact.names} <= own
