"""Help pages for what the dialect adds, in the layout of the interpreter's own."""

HELP: dict[str, str] = {
    "⁝": """\
# `⁝` — Separator

`a⁝b` keeps two tokens apart without ending their run. It reads as `a(b)`.

A space would also keep them apart, but a space ends the run, and that changes what groups with what.

```bpl
neg←- ⋄ m←5
1+neg⁝m            ⍝ ¯4
2×⍣3⁝5             ⍝ 40
```

Its main use is between the index of a fold and the formula that follows.

```bpl
v←1 2 3 ⋄ i←•index 3
+/⍠i⁝v.[i]×v.[i]   ⍝ 14
```

In a string or a comment, `⁝` is an ordinary character. Text given to `⍎` cannot use it.
""",
    "⍠": """\
## Inner product along a named axis

`X f.g⍠k Y` pairs the items of `X` and `Y` by axis name, applies `g` to each pair, and folds with `f`
along the axis that `k` names. It gives the value of `f/⍠k⁝X g Y` without building the grid of pairs.

```bpl
x←[1 2⋄3 4] ⋄ [n i h]←•index 2 2 2
:x.[n i]+.×⍠i⁝x.[i h]   ⍝ [7 10⋄15 22]
:x.[n i]⌈.+⍠i⁝x.[i h]   ⍝ [5 6⋄7 8]
```
""",
    "•index": """\
## In Chambers

An index that is given a name as it is made goes by that name, in errors and in `⍴`.
Its axis's own name is still fresh.

```bpl
[i j]←•index 2 3
⍴i+j   ⍝ ["i":2 "j":3]ₓ
```
""",
    ":": """\
## Axis names

`:Y` removes the names of the axes as well as their keys, so the result can be read under new indices.

```bpl
⍴:["row":2 "col":3]⍴0   ⍝ [2 3]ₓ
```
""",
}
