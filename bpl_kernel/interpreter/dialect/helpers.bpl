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
_·bare←{0=≢⍴⍵?0=≡⍵;_·keyless⍵}
⍝ Are the names ⍵ all hidden or all visible? A hidden name meets a visible one by position.
_·alike←{2>≢∪'_'=↑¨⍵}
⍝ Can ⍵ go into a matrix product? An atom can, and a named array with items and no keys to pair by.
_·regular←{0=≢⍴⍵?_·bare⍵;0∊⍴⍵?$f;∧/_·areNames(_·axes⍵)?_·bare⍵;$f}
_·allRegular←{~_·regular↑⍵?$f;1=≢⍵?$t;∇1↓⍵}
⍝ Do the arrays ⍵ pair by name alone? They do not where a length of 1 expands.
_·agree←{names←,/_·axes¨⍵ ⋄ lengths←∊⍴¨⍵ ⋄ (lengths≡lengths.[names⍳names])∧_·alike(names)}
_·fits←{_·allRegular⍵?_·agree⍵;$f}
⍝ The axis names that ⍵ gives as an operand of ⍠, with 0 for an item that names no axis.
_·name←{1≠≢⍴⍵?0;n←↑_·axes⍵ ⋄ 1=≢⍴n?n;"character"≡(•storage⍵).kind?⍵;0}
_·names←{n←_·name⍵ ⋄ 1=≢⍴n?[n];1≠≢⍴⍵?[0];0=≢⍵?[0];:_·name¨⍵}
⍝ Are the names ⍺ distinct, and all among ⍵?
_·among←{∧/(≠⍺)∧⍺∊⍵}

⍝ ── Indices by name, and warnings about them ──

⍝ •index, where ⍶ holds the names that its results will be given.
_·indices←{
  (1=≡⍶)∧0=≢⍴⍵?⍶•index⍵;
  (1=≡⍶)∨(⍴⍶)≢:⍴⍵?•index⍵;
  (2=≡⍶)∧1=≡⍵?⍶•index¨⍵;
  ⍶{⍺_·indices⍵}¨⍵
}
⍝ The name that was typed for the axis name ⍵.
_·stem←{~'·'∊⍵?⍵;s←1↓(⍵⍳'·')↑⍵ ⋄ 0=≢s?"the index";s}
_·warnings←⍬
_·warn←{5≤≢_·warnings?⍬;_·warnings⊢←∪_·warnings,[⍵] ⋄ ⍬}
_·taken←{all←_·warnings ⋄ _·warnings⊢←⍬ ⋄ all}
⍝ Look at each of the selectors ⍵ whose length is not that of its axis in ⍺.
_·measure←{
  ((≢⍵)>≢⍴⍺)∨(1≠≡_·axes⍺)∨∨/(⍵≡¨∞)∨⍵≡¨¯∞?⍬;
  lengths←(≢⍵)↑:⍴⍺ ⋄ odd←⍸(1=≢¨⍴¨⍵)∧lengths≠≢¨⍵ ⋄ selectors←⍵
  0=≢odd?⍬;
  {[⍵ ⍵⊃lengths]_·misfit(⍵⊃selectors)}¨odd
}
_·misfit←{
  [axis length]←⍺ ⋄ name←↑_·axes⍵
  (0=≢⍴name)∨~⍵≡⍳≢⍵?⍬;
  ~'·'∊name?⍬;
  sizes←(_·stem(name))," has length ",(⍬⍕≢⍵),", but axis ",(⍬⍕axis)," of the array has length ",⍬⍕length
  length<≢⍵?(sizes,". Are the indices in the right order?")•signal"INDEX";
  _·warn(sizes,", so the rest of that axis is left out.")
}
⍝ Warn if the factors ⍵ are summed along the axes ⍺, and none of those is in two of them.
_·unpaired←{
  ~∧/_·areNames⍺?⍬;
  axes←,/_·axes¨⍵ ⋄ own←axes∊⍺
  (2>+/0<≢¨⍴¨⍵)∨(~∨/own)∨~∧/≠own#axes?⍬;
  k←_·stem↑⍺ ⋄ others←((~own)∧_·areNames(axes))#axes
  ∨/$f,{k≡_·stem⍵}¨others?_·warn("one factor has an older ",k,", which does not pair with this one. Select it again.");
  _·warn("only one factor has the index ",k,", so nothing is paired along it.")
}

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
  {0=≢shape?$f;_·keyless⍵}⍶?shape⍴⍶;
  ~⍶_·endsWhole⍹?⍶_·measure⍹ ⋄ ⍶_·read⍹⊢0;
  z←⍶_·selection(¯1↓⍹)0 ⋄ before←(≢⍴z)+(≢⍹)-1+≢⍴⍶
  ((before↑⍴z),(⍴↑⌽⍹),(1+before)↓⍴z)⍴z
}
⍝ Is the last of the selectors ⍵ a whole index that pairs with none of the others? Then those can select
⍝ whole cells of ⍺, which is far quicker than selecting each item.
_·endsWhole←{
  (2>≢⍵)∨((≢⍵)>≢⍴⍺)∨∨/⍵≡¨[:]?$f;
  last←↑⌽⍵ ⋄ others←¯1↓⍵
  0=≢(1↑((≢⍵)-1)↓:⍴⍺)_·shape[last]?$f;
  (1≠≡_·axes⍺)∨~_·keyless⍺?$f;
  ~∧/{0<≢⍴⍵?_·regular⍵;~⍵∊∞ ¯∞}¨others?$f;
  names←,/_·axes¨⍵
  (_·alike(names))∧↑⌽≠names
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
⍝ The usual case, checked in few steps: plain axes ⍺, and a different whole index from •index for each.
_·usual←{
  shapes←⍴¨⍵
  ~shapes≡,¨:⍺?$f;
  names←,/⍳⍠0¨shapes
  (1=≡⍳⍠0⍺)∧∧/(≠names)∧'_'=↑¨names?⍵≡⍳⍠0¨⍵;
  $f
}
⍝ The named shape that selectors ⍵ give an array of shape ⍺, or ⍬ if they do more than name its axes.
_·shape←{
  ⍺_·usual⍵?,/⍴¨⍵;
  (≢⍵)>≢⍺?⍬;
  whole←⍳¨(≢⍵)↑:⍺ ⋄ colons←⍵≡¨[:]
  indices←{∨/colons?(⍵,whole).[(⍳≢⍵)+colons×≢⍵];⍵}⍵
  shapes←⍴¨indices
  ~shapes≡⍴¨whole?⍬;
  names←,/⍳⍠0¨shapes
  ~(∧/≠names)∧colons≡~_·areNames(names)?⍬;
  ~(_·alike(~colons)#names)∧(indices≡whole)∧indices≡⍳⍠0¨indices?⍬;
  new←(,/shapes),(≢⍵)↓:⍺ ⋄ old←⍳⍠0⍺
  (1=≡old)∨old≡⍳⍠0⊢new?new;
  ⍬
}

⍝ ── Plans ──

⍝ A plan says how to call a function on two named arrays without their names: the axis order and the shape
⍝ for each argument, then the result's names, its shape, and the order to put its axes in. ⍬ is no plan.
_·follow←{
  [left right names shape order]←⍹
  z←((left)_·laidOut⍺)⍶(right)_·laidOut⍵
  0=≢shape?z;order⍉⁻¹(names:⍠0⊢shape)⍴z
}
_·laidOut←{0=≢⍴⍵?⍵;[order shape]←⍺ ⋄ shape⍴order⍉⁻¹⍵}
⍝ The plan that the planner ⍶ makes for ⍺, ⍵ and the axes ⍹. Planning costs more than a small product, so
⍝ the last 64 plans are kept. •index gives new names at each call, so a key holds all that a planner may
⍝ read except the names themselves, and a kept plan gives each name by its place.
_·kept←[⍬ ⍬]
_·planned←{
  names←(_·axes⍺),(_·axes⍵),⍹,_·layout
  key←[≢⍹ ≢⍴⍺ ≢⍴⍵ _·bare⍺ _·bare⍵],(:⍴⍺),(:⍴⍵),(names⍳names,⍳≢names),'_'=↑¨names
  [keys plans]←_·kept ⋄ at←↑keys⍳[key]
  at=≢keys?plan←⍹⍶[⍺ ⍵] ⋄ _·kept⊢←(64⌊1+at)↑¨[[key],keys;[(names↣⍳)_·renamed(plan)],plans] ⋄ plan;
  {[⍵]⌷names}_·renamed(at⊃plans)
}
_·renamed←{0=≢⍵?⍬;[left right names shape order]←⍵ ⋄ [left right ⍶names shape order]}
⍝ The axes of the last product, in the order that it has in memory. A transpose waits until it is read, so
⍝ arithmetic in this order never moves an item. The order affects speed alone.
_·layout←⍬
_·order←{∧/⍵∊_·layout?_·layout∩⍵;⍵}

⍝ ── X f.g⍠k Y ──

_·along←«⍠ ⊢⍺(⍶⍠⍹)⊘(⍶_·inner⍹)⍵»
_·inner←{
  2≠•nc"⍹"?⍺⍶⍠⍹⊢⍵;
  k←_·names⍹
  ~∨/_·areNames(k)?⍺⍶⍠⍹⊢⍵;
  ~_·isInner[⍶]?⍺⍶⍠⍹⊢⍵;
  plan←⍺(_·asMatrices)_·planned(k)⍵
  0<≢plan?⍺⍶_·product(plan)⍵;
  (k)_·unpaired[⍺ ⍵]
  [⍶]≡[+.×]?+/_·fold⍹⊢⍺_·collect⍵;
  (⍺⊣¨⍵)⍶_·onCells⍠⍹⊢⍺⊢¨⍵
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
⍝ The plan for an inner product of the two arrays ⍵ along their shared axes ⍺: one matrix product for each
⍝ position on the other shared axes. The result's axes come in the order that arithmetic would give.
_·asMatrices←{
  [x y]←_·axes¨⍵
  ~(⍺_·among(x∩y))∧_·fits⍵?⍬;
  batch←_·order(x∩y)~⍺ ⋄ rows←_·order(x~y) ⋄ columns←y~x ⋄ got←batch,rows,columns
  all←∊⍴¨⍵ ⋄ lengths←{all.[(x,y)⍳⍵]} ⋄ merged←{0=≢batch,⍵?⍬;[×/lengths⍵]}
  left←[x⍳batch,rows,⍺;(lengths(batch)),(merged(rows)),merged⍺]
  right←[y⍳batch,⍺,columns;(lengths(batch)),(merged⍺),merged(columns)]
  [left right got lengths(got) got⍳(x,columns)~⍺]
}
_·product←{_·layout⊢←2⊃⍹ ⋄ 2<≢1⊃↑⍹?⍺(⍶⍤2)_·follow⍹⊢⍵;⍺⍶_·follow⍹⊢⍵}

⍝ ── +/⍠k⁝a×b ──

⍝ ⍵ holds the classes of the names that must be arrays, and of those that must not be operators.
_·timesIf←{(∧/2=↑⍵)∧~4∊1⊃⍵?_·times;×}
_·times←«× ⊢⍺(×∘_·force)⊘_·collect⍵»
⍝ A product that waits for its fold is a record of its factors.
_·waits←{[1]≡:⍴⍵?["_·factors"]≡⍳⍠0⍵;$f}
_·force←{_·waits⍵?×/↑⍵;⍵}
⍝ Factors that do not agree are multiplied at once, so that any error is reported at their ×.
_·collect←{
  factors←{_·waits⍵?↑⍵;[⍵]}⍵
  (1=≢factors)∧0∊[≢⍴⍺ ≢⍴⍵]?⍺×_·force⍵;
  _·agree[⍺],factors?["_·factors":[⍺],factors];
  ⍺×_·force⍵
}
_·sum←«⍠ ⊢⍺(⍶_·fold⍹)⊘(⍶⍠⍹↢_·force)⍵»
_·fold←{
  ~(2=•nc"⍹")∧(∨/[⍶]≡¨[+/ +⌿])∧_·waits⍵?⍶⍠⍹⊢_·force⍵;
  k←_·names⍹ ⋄ plan←(k)_·forPair↑⍵
  0<≢plan?[x y]←↑⍵ ⋄ x+.×_·product(plan)y;
  (k)_·unpaired↑⍵
  all←∪,/_·axes¨↑⍵
  ~((k)_·among(all))∧_·allRegular↑⍵?⍶⍠⍹⊢_·force⍵;
  z←(k)_·contract↑⍵
  (2=≢↑⍵)∨2>≢all~k?z;
  (all~k)⍉⁻¹z
}
⍝ The sum along axes ⍺ of the product of the factors ⍵, taken a pair at a time.
_·contract←{
  2=≢⍵?k←⍺∩∩/_·axes¨⍵ ⋄ (⍺~k)_·total(k)_·join⍵;
  pair←⍺_·cheapest⍵ ⋄ k←⍺_·finished[⍵ pair]
  (⍺~k)∇[(k)_·join⍵.[pair]],⍵.[(⍳≢⍵)~pair]
}
_·join←{[x y]←⍵ ⋄ 0=≢⍺?x×y;x+.×_·product(⍺_·forPair⍵)y}
_·forPair←{2≠≢⍵?⍬;(↑⍵)(_·asMatrices)_·planned⍺⊢1⊃⍵}
_·total←{0=≢⍺?⍵;+/⍠⍺⊢⍵}
⍝ The axes among ⍺ that both factors of a pair have, and no other factor has.
_·finished←{[factors pair]←⍵ ⋄ a←_·axes¨factors ⋄ ⍺∩(∩/a.[pair])~,/[⍬],a.[(⍳≢a)~pair]}
⍝ The pair of factors whose contraction has the fewest items.
_·cheapest←{
  k←⍺ ⋄ factors←⍵ ⋄ pairs←⍸<⊗⍨⍳≢⍵
  items←{names←,/_·axes¨factors.[⍵] ⋄ ×/((≠names)∧~names∊(k)_·finished[factors ⍵])#,/:∘⍴¨factors.[⍵]}
  (↑⍋items¨pairs)⊃pairs
}

⍝ ── Arithmetic on a named fold's result ──

⍝ The interpreter fuses a chain of arithmetic into one pass only where the axes have no names. So on large
⍝ arrays, the names come off for the call and go back on its result. Neither step copies.
_·large←{16384≤×/⍴⍵}
_·monad←{_·large⍵?0(⍶∘⊢)_·dyad⍵;⍶⍵}
_·dyad←{
  ~(_·large⍺)∨_·large⍵?⍺⍶⍵;
  plan←⍺(_·itemByItem)_·planned⍬⊢⍵
  0=≢plan?⍺⍶⍵;⍺⍶_·follow(plan)⍵
}
⍝ The plan for arithmetic on the two arrays ⍵: each gets an axis of length 1 for each that it lacks.
_·itemByItem←{
  ~_·fits⍵?⍬;
  names←,/_·axes¨⍵ ⋄ order←_·order∪names
  spread←{
    0=≢⍴⍵?⍬;
    own←_·axes⍵
    [own⍳order∩own;(1+⊢/⍸order∊own)↑((:⍴⍵),1ₓ).[own⍳order]]
  }
  [spread↑⍵ spread(1⊃⍵) order (∊⍴¨⍵).[names⍳order] order⍳∪names]
}
_·fused←« ⊢⍺(⍶_·monad)⊘(⍶_·dyad)⍵»

⍝ ── •nl and •src ──

_·visible←«• ⊢_·shown⍵»
_·shown←{0=≢⍵?⍵;({~"_·"≡2↑⍵}¨⍵)#⍵}
_·typed←«• ⊢⍵{[pattern glyph]←⍺ ⋄ glyph(•r pattern).replace⍵}/_·pieces»
