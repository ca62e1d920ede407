⍝ What translated code calls. A comment takes a whole line.
⍝ `«g …»` is a dfn that displays as the glyph g. Its ⊢ rules out a tail call, which would drop the
⍝ caller's position from an error.
⍝ Each with a dfn costs far more than with a primitive, so the common paths avoid it.

⍝ ── Axes ──

⍝ The name of each axis of ⍵, or its position where it has no name.
_·axes←⍳⍠0∘⍴
⍝ Which items of ⍵ are names, and not positions?
_·areNames←1=≢¨∘(⍴¨)
_·keyless←{(2⌊≢⍴⍵)=≡⍳⍠(⍳≢⍴⍵)⍵}
⍝ Are the names ⍵ all hidden or all visible? A hidden name meets a visible one by position.
_·alike←{2>≢∪'_'=↑¨⍵}
⍝ Can ⍵ go into a matrix product? An atom can, and a named array with items and no keys to pair by.
_·regular←{0=≢⍴⍵?0=≡⍵;0∊⍴⍵?$f;∧/_·areNames(_·axes⍵)?_·keyless⍵;$f}
⍝ Do the regular arrays ⍵ pair by name alone? They do not where a length of 1 expands.
_·agree←{names←,/_·axes¨⍵ ⋄ lengths←∊⍴¨⍵ ⋄ (lengths≡lengths.[names⍳names])∧_·alike(names)}
⍝ The axis names that ⍵ gives as an operand of ⍠, with 0 for an item that names no axis.
_·name←{1≠≢⍴⍵?0;n←↑_·axes⍵ ⋄ 1=≢⍴n?n;"character"≡(•storage⍵).kind?⍵;0}
_·names←{n←_·name⍵ ⋄ 1=≢⍴n?[n];1≠≢⍴⍵?[0];0=≢⍵?[0];:_·name¨⍵}
⍝ Are the names ⍺ distinct, and all among ⍵?
_·among←{∧/(≠⍺)∧⍺∊⍵}

⍝ ── :Y ──

_·unname←«: ⊢_·plain⍵»
_·plain←{y←:⍵ ⋄ 0=≢⍴y?y;(:⍴y)⍴y}

⍝ ── x.[n i] ──

⍝ Whole indices only name the axes, and a reshape does that without a copy.
_·select←«. ⊢⍶_·selection⍹⊢0»
_·selection←{
  2≠≡⍹?⍶_·read⍹⊢0;
  2≠•nc"⍶"?⍶_·read⍹⊢0;
  shape←(⍴⍶)_·shape⍹
  0=≢shape?⍶_·read⍹⊢0;
  _·keyless⍶?shape⍴⍶;
  ⍶_·read⍹⊢0
}
⍝ The selection as it was written.
_·read←{
  n←≢⍹
  n=1?[a]←⍹ ⋄ ⍶.[a];
  n=2?[a b]←⍹ ⋄ ⍶.[a b];
  n=3?[a b c]←⍹ ⋄ ⍶.[a b c];
  n=4?[a b c d]←⍹ ⋄ ⍶.[a b c d];
  n=5?[a b c d e]←⍹ ⋄ ⍶.[a b c d e];
  n=6?[a b c d e f]←⍹ ⋄ ⍶.[a b c d e f];
  n=7?[a b c d e f g]←⍹ ⋄ ⍶.[a b c d e f g];
  [a b c d e f g h]←⍹ ⋄ ⍶.[a b c d e f g h]
}
⍝ The named shape that selectors ⍵ give an array of shape ⍺, or ⍬ if they do more than name its axes.
_·shape←{
  (≢⍵)>≢⍺?⍬;
  at←⍸~⍵≡¨[:] ⋄ indices←⍵.[at] ⋄ lengths←:⍺
  ~∧/_·areNames(indices)?⍬;
  names←,/_·axes¨indices
  ~∧/(≠names)∧_·areNames(names)?⍬;
  ~(_·alike(names))∧(indices≡⍳¨lengths.[at])∧indices≡⍳⍠0¨indices?⍬;
  new←⍳≢⍺ ⋄ old←⍳⍠0⍺ ⋄ plain←old≡new ⋄ new.[at]←names
  plain∨old≡new?new:⍠0⊢lengths;
  ⍬
}

⍝ ── X f.g⍠k Y ──

_·along←«⍠ ⊢⍺(⍶⍠⍹)⊘(⍶_·inner[⍹ $f])⍵»
_·alongTurned←«⍠ ⊢⍺(⍶⍠⍹)⊘(⍶_·inner[⍹ $t])⍵»
_·inner←{
  axes←↑⍹
  2≠•nc"axes"?⍺⍶⍠axes⊢⍵;
  k←_·names(axes)
  ~∨/_·areNames(k)?⍺⍶⍠axes⊢⍵;
  [⍶]≡[+.×]?+/_·fold⍹⊢⍺_·collect⍵;
  ~_·isInner[⍶]?⍺⍶⍠axes⊢⍵;
  ((k)_·among(_·axes⍺)∩_·axes⍵)∧⍺_·fits[⍵]?⍺⍶_·product(k)⍵;
  (⍺⊣¨⍵)⍶_·onCells⍠axes⊢⍺⊢¨⍵
}
_·onCells←{(,⍺)⍶,⍵}
⍝ For a name beside ⍠: the operator that suits its value.
_·axisFor←{_·isInner⍵?[_·along];[⍠]}
⍝ Is the one item of ⍵ an inner product? Only its source text tells: outside any brackets, it must be
⍝ one chain of operators, and the last of them a dot with a function to its right.
_·isInner←{
  ⍵≡[+.×]?$t;
  f←↑⍵
  3≠•nc"f"?$f;
  text←•src"f"
  ~'.'∊text?$f;
  text←""(•r"""[^""]*""|'.'|⍝.*").replace(text)
  opens←text∊"([{" ⋄ outer←(opens=(text∊")]}")++\opens-text∊")]}")#text
  dyadic←"↣⍤∘⍠⍥↢.⍣⊘@⍚⌺" ⋄ operand←"(•[a-z]+|[¯0-9]+|[^",dyadic,"])"
  chain←"^",operand,"([¨ᵇ⍨⊗⌸⇄∂/⌿\\⍀⁻¹ₓ²]|[",dyadic,"]",operand,")*\.(•[a-z]+|[^\w\[]|π)$"
  0<≢((•r chain).matches(outer)).text
}
⍝ The inner product ⍶ along the shared axes ⍹, as one matrix product for each position on the other
⍝ shared axes. The result's axes come in the order that arithmetic on ⍺ and ⍵ would give.
_·product←{
  x←_·axes⍺ ⋄ y←_·axes⍵ ⋄ batch←(x∩y)~⍹ ⋄ rows←x~y ⋄ columns←y~x ⋄ got←batch,rows,columns
  left←(x⍳batch,rows,⍹)⍉⁻¹(:⍴⍺)⍴⍺
  right←(y⍳batch,⍹,columns)⍉⁻¹(:⍴⍵)⍴⍵
  0=≢got?(,left)⍶,right;
  B←(≢batch)↑⍴left ⋄ M←(≢batch)↓(-≢⍹)↓⍴left ⋄ N←(-≢columns)↑⍴right ⋄ K←×/(-≢⍹)↑⍴left
  z←left⍶_·matrices[×/B ×/M K ×/N]right
  ((x,columns)~⍹)⍉⁻¹(got:⍠0⊢B,M,N)⍴z
}
_·matrices←{[B M K N]←⍹ ⋄ B=1?([M K]⍴⍺)⍶[K N]⍴⍵;([B M K]⍴⍺)⍶⍤2⊢[B K N]⍴⍵}

⍝ ── +/⍠k⁝a×b ──

⍝ ⍵ holds the classes of the names beside the × signs.
_·timesIf←{∧/2=⍵?_·times;×}
_·times←«× ⊢⍺(×∘_·force)⊘_·collect⍵»
⍝ A product that waits for its fold is a record of its factors.
_·waits←{[1]≡:⍴⍵?["_·factors"]≡⍳⍠0⍵;$f}
_·force←{_·waits⍵?×/↑⍵;⍵}
⍝ Can ⍺ join the factors ⍵? Any after the first have been checked already.
_·fits←{~_·regular⍺?$f;~_·regular↑⍵?$f;_·agree[⍺],⍵}
_·collect←{
  factors←{_·waits⍵?↑⍵;[⍵]}⍵
  (1=≢factors)∧0∊[≢⍴⍺ ≢⍴⍵]?⍺×_·force⍵;
  ⍺_·fits(factors)?["_·factors":[⍺],factors];
  ⍺×_·force⍵
}
_·sum←«⍠ ⊢⍺(⍶_·fold[⍹ $f])⊘(⍶⍠⍹↢_·force)⍵»
_·sumTurned←«⍠ ⊢⍺(⍶_·fold[⍹ $t])⊘(⍶⍠⍹↢_·force)⍵»
⍝ A turned product has the same value, and lies in memory with its last factor's axes first.
_·fold←{
  axes←↑⍹
  (2≠•nc"axes")∨~_·waits⍵?⍶⍠axes⊢_·force⍵;
  k←_·names(axes) ⋄ all←∪,/_·axes¨↑⍵
  ~(k)_·among(all)?⍶⍠axes⊢_·force⍵;
  z←(k)_·contract⌽⍣(⍹₁)↑⍵
  2>≢all~k?z;
  (all~k)⍉⁻¹z
}
⍝ The sum along axes ⍺ of the product of the factors ⍵, taken a pair at a time.
_·contract←{
  2=≢⍵?k←⍺∩∩/_·axes¨⍵ ⋄ (⍺~k)_·total(k)_·join⍵;
  pair←⍺_·cheapest⍵ ⋄ k←⍺_·finished[⍵ pair]
  (⍺~k)∇[(k)_·join⍵.[pair]],⍵.[(⍳≢⍵)~pair]
}
_·join←{0=≢⍺?(↑⍵)×1⊃⍵;(↑⍵)+.×_·product⍺⊢1⊃⍵}
_·total←{0=≢⍺?⍵;+/⍠⍺⊢⍵}
⍝ The axes among ⍺ that both factors of a pair have, and no other factor has.
_·finished←{[factors pair]←⍵ ⋄ a←_·axes¨factors ⋄ ⍺∩(∩/a.[pair])~,/[⍬],a.[(⍳≢a)~pair]}
⍝ The pair of factors whose contraction has the fewest items.
_·cheapest←{
  k←⍺ ⋄ factors←⍵ ⋄ pairs←⍸<⊗⍨⍳≢⍵
  items←{names←,/_·axes¨factors.[⍵] ⋄ ×/((≠names)∧~names∊(k)_·finished[factors ⍵])#,/:∘⍴¨factors.[⍵]}
  (↑⍋items¨pairs)⊃pairs
}

⍝ ── •nl and •src ──

_·visible←« ⊢_·shown⍵»
_·shown←{0=≢⍵?⍵;({~"_·"≡2↑⍵}¨⍵)#⍵}
_·typed←« ⊢⍵{[pattern glyph]←⍺ ⋄ glyph(•r pattern).replace⍵}/_·pieces»
