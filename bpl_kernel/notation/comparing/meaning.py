"""What an answer's names, labels and numerals are taken to mean, beside this question."""

from dataclasses import replace
from functools import partial

from bpl_kernel.notation import tree as t
from bpl_kernel.notation.comparing.answers import Answer
from bpl_kernel.notation.comparing.question import Question
from bpl_kernel.notation.symbols import Symbols
from bpl_kernel.notation.tree import Name, Node

_MOMENTS = {("μ", 1): "E", ("σ", 1): "SD", ("σ", 2): "Cov", ("ρ", 2): "Corr"}


_SPECIAL = frozenset("γζΓQW")  # incomplete gamma, zeta, the normal tail, Lambert's function


def doubt_about(question: Question, answer: Answer) -> str:
    """Why a difference may show only that the answer was not understood."""
    if isinstance(answer.formula, t.Statements) and question.sort == "value":
        return "It is several statements, and one formula is wanted."
    if question.sort == "distribution" and _may_be_distribution(answer.formula):
        return "It may name a distribution in a way that is not known here."
    if counter := next(filter(None, map(_unlimited, answer.formula.nodes)), None):
        return f"Nothing says what {counter.key} runs over."
    if law := _unplaced(answer.formula):
        return f"Nothing says which variable {law.key} is about in its entropy or divergence."
    for name in answer.formula.free:
        is_word = len(name.text) > 1 and name.kind not in ("event", "distribution")
        if (
            is_word
            and name.text not in question.setting.symbols.keys
            and name.key not in question.setting.symbols.keys
        ):
            return f"The word “{name.text}” means nothing here."
        is_new = not {name.stem, f"{name.stem}_"} & question.setting.symbols.keys
        is_new = is_new and name.key not in question.setting.symbols.keys
        is_family = f"{name.stem}_" in question.setting.symbols.keys and name.key == name.stem
        if is_family and name.kind in t.ARRAYS and name.key not in question.setting.symbols.keys:
            return f"The question has the numbers {name.stem}_i, and no vector {name.stem}."
        if is_new and sum(getattr(part, "kind", "") == "label" for part in name.index) > 1:
            return f"Nothing says what {name.key} stands for."
        if is_new and name.kind == "function" and name.text not in "fg":
            return f"The question has no function {name.key}."
        if is_new and name.text in _SPECIAL and name.kind not in (*t.ARRAYS, "distribution"):
            return f"{name.text} may stand for a special function that is not known here."
    rearranged = any(
        name.stem == question.label for part in (*answer.sides, answer.formula) for name in part.free
    )
    return (
        f"It is an equation that is not solved for {question.label}."
        if rearranged and answer.whole != answer.formula
        else ""
    )


def _may_be_distribution(formula: Node) -> bool:
    """Whether it has a distribution inside it, or is a letter with parameters, as 𝒫(λ) is."""
    inside = (
        n
        for n in formula.nodes[1:]
        if isinstance(n, t.Distribution) or getattr(n, "function", "") == "upper gamma"
    )
    is_lettered = isinstance(formula, t.Probability | t.Moment | t.Apply)
    return not isinstance(formula, t.Distribution | t.Density) and (is_lettered or any(inside))


def _unlimited(node: Node) -> Name | None:
    """The k of a sum with no limits, where it is neither a subscript nor the value of a variable."""
    match node:
        case t.Big("sum", Name(kind="count") as counter, None, body) if (
            not node.over and counter.text not in "ij"
        ):
            is_subscript = any(counter in part.free for name in body.names for part in name.children)
            return None if is_subscript else counter
    return None


def _unplaced(formula: Node) -> Name | None:
    """The q of H(q), where q is otherwise applied to some variable other than X."""
    bare = {
        law.name
        for node in formula.nodes
        if isinstance(node, t.Information)
        for law in node.laws[:1]
        if isinstance(law, t.Law) and not law.slots
    }
    others = {node.variable for node in formula.nodes if isinstance(node, t.Slot)}
    return next(iter(bare), None) if len(others) > 1 else None


def _usual_meaning(symbols: Symbols, node: Node) -> Node | None:
    """ψ(a), σ(z), σ_X and the like, where the question has no such name of its own."""
    known = symbols.keys
    match node:
        case t.Apply(Name("σ" | "Q") as name, (argument,), _, 0) if name.key == name.text not in known:
            inside = t.rewrite(argument, partial(_usual_meaning, symbols))
            return t.Call("sigmoid", (inside,)) if name.text == "σ" else t.Call("Φ", (t.Negate(inside),))
        case Name("μ" | "σ" | "ρ" as letter, marks=(), index=index, upper=()) if (
            not {letter, node.key} & known
        ):
            kinds = [symbols.plain.get(t.address(part), ("",))[0] for part in index]
            kind = _MOMENTS.get((letter, len(index))) if set(kinds) == {"variable"} else None
            return (
                t.Moment(kind, tuple(Name(t.address(part), "variable") for part in index)) if kind else None
            )
        case t.Entry(t.IDENTITY, (Name() as size,)) if size.key not in known:
            return t.IDENTITY
        case t.Apply(Name("ψ" | "Ψ") as name, (argument,), _, 0) if name.key == name.text not in known:
            return t.Call("digamma", (argument,))
    return None


def as_asked(question: Question, answer: Answer) -> Answer:
    """A statement is matched whole. A distribution may come as a draw, or as its density."""
    if question.sort == "statement":
        return Answer(answer.whole, answer.whole, answer.symbols)
    formula = t.rewrite(answer.formula, partial(_usual_meaning, question.setting.symbols))
    match formula:
        case t.Multiply((amount, Name("s" | "m" | "h" | "g") as unit)):
            formula = formula if amount.free or question.setting.symbols.keys or unit.children else amount
    answer = replace(answer, formula=formula) if formula != answer.formula else answer
    if question.sort == "set" and isinstance(formula, t.Collection):
        return replace(answer, formula=replace(formula, brackets="{}"))
    if question.sort == "distribution":
        if isinstance(formula, t.Draw):
            return replace(answer, formula=formula.source)
        if (
            isinstance(formula, t.Density)
            and isinstance(formula.at, Name)
            and formula.at.key not in {name.key for name in formula.distribution.free}
        ):
            return replace(answer, formula=formula.distribution)
    return answer


def has_strangers(question: Question, side: Node, formula: Node) -> bool:
    """Whether `side` has a name that neither the question nor the answer's formula has."""
    known = {key.partition("_")[0] for key in question.key.plan.names} | {name.stem for name in formula.names}
    known |= {key.partition("_")[0] for key, _ in question.key.plan.atoms} | set(question.setting.defined)
    names = [
        name
        for name in side.free
        if name != t.P and (name.kind != "distribution" or name.key not in question.key.plan.laws)
    ]
    return any(
        name.stem not in known
        or (
            name.kind == "function"
            and name.key not in question.key.plan.names | set(question.setting.defined)
        )
        for name in names
    )


def is_remark(question: Question, label: Node, formula: Node) -> bool:
    """Whether a label only names the answer, as D*(x) does, and claims nothing that could be checked."""
    values = {name.key for name in formula.free}
    if isinstance(label, Name):
        slip = isinstance(formula, t.Distribution) and label.text in "xyzXYZ"  # for x ∼ N(0, 1)
        other = question.label and label.stem != question.label and label.text in "xyz"
        defined = label.key in question.setting.defined
        taken = defined or label.key in values | question.key.plan.names | question.listed
        return not (
            slip
            or other
            or (
                taken
                and not isinstance(formula, t.Distribution)
                and (
                    label.key in values or label.kind not in t.RANDOM or label.key in question.setting.defined
                )
            )
        )
    if isinstance(formula, t.Distribution) or isinstance(label, t.Constant):
        return True
    if isinstance(label, t.Entropy | t.Information) and not any(name.loose for name in formula.names):
        return True  # in bits or in nats, as the question has it
    if isinstance(label, t.Apply) and label.function.stem not in question.setting.defined:
        letters = {part.key for part in label.arguments if isinstance(part, Name)} & set("xyz")
        return not (letters and not letters & values and values & set("xyz"))
    abstract = any(
        name.kind in t.RANDOM
        and not question.setting.draw_of(name, name.key)
        and name.stem not in question.setting.defined
        for name in label.names
    )
    unconnected = (
        abstract and not any(name.kind in t.RANDOM for name in formula.names) and not question.setting.values
    )
    return unconnected or has_strangers(question, label, formula)
