⍝ The layers of a plain network. adf.bpl has the same names, for activations that are uncertain.
⍝ A batch of images has the axes example, row, column, channel. A layer's parameters p are a record of w and b.
⍝ A kernel w has the axes row, column, channel in, channel out.

_matrix←{[×/⍺↑⍴⍵ ×/⍺↓⍴⍵]⍴⍵}
_pad←{[before after]←⍺ ⋄ size←(⍴⍵).[[1 2]] ⋄ (-size+before+after)↑⍠[1 2](size+after)↑⍠[1 2]⍵}

⍝ The product of a kernel with every window that fits in the images, moving by a stride
_slide←{
  [w stride]←⍺ ⋄ k←≢w
  windows←[1 k k⋄1 stride stride]↕⍵
  ((3↑⍴windows),¯1↑⍴w) ⍴ (3 _matrix windows)+.×(3 _matrix w)
}

⍝ p dense x = xW + b
dense←{⍺.b+⍤1 ⍵+.×⍺.w}

⍝ [p s] conv x: y[i,j] = Σ x[si+a−h, sj+c−h] W[a,c] + b, where h = ⌊k/2⌋ and x is 0 past its edges
conv←{
  [p stride]←⍺ ⋄ k←≢p.w
  p.b+⍤1 [p.w stride] _slide [⌊k÷2 ⌊(k-1)÷2] _pad ⍵
}

⍝ [p s] deconv x, the transposed convolution: x[i,j] W[a,c] is added to y[si+a−h, sj+c−h], where h = ⌊(k−s)/2⌋
⍝ The result is s times as high and as wide. Each of its s×s phases is an ordinary convolution with part of W.
deconv←{
  [p s]←⍺ ⋄ [k _k in out]←⍴p.w ⋄ [n rows columns _in]←⍴⍵ ⋄ r←⌈k÷s
  phases←0 3 1 4 2 5⍉⌽⍠0⌽⍠2[r s r s in out]⍴[r×s r×s]↑p.w
  y←[[r r in s×s×out]⍴phases 1] _slide [r-1 r-1] _pad ⍵
  y←[n s×rows+r-1 s×columns+r-1 out]⍴0 1 3 2 4 5⍉[n rows+r-1 columns+r-1 s s out]⍴y
  h←⌊0⌈(k-s)÷2
  p.b+⍤1 [n s×rows s×columns]↑[0 h h]↓y
}

⍝ k blocks x: the images cut into k×k blocks, with the axes block row, block column, example, row, column, channel
⍝ Rows and columns that do not fill a block are left out.
blocks←{
  [n rows columns c]←⍴⍵ ⋄ [i j]←⌊[rows columns]÷⍺
  2 3 0 4 1 5⍉[n i ⍺ j ⍺ c]⍴[n i×⍺ j×⍺]↑⍵
}

⍝ k avgpool x = the mean of each k×k block
avgpool←{(+⌿ +⌿ ⍺ blocks ⍵)÷⍺×⍺}

⍝ k maxpool x = the largest of each k×k block
maxpool←{⌈⌿ ⌈⌿ ⍺ blocks ⍵}

⍝ relu x = max(0, x)
relu←{0⌈⍵}

⍝ c leaky x = x where x > 0, and cx elsewhere
leaky←{(⍺×⍵)+(1-⍺)×0⌈⍵}

⍝ flat x: one row for each example
flat←{1 _matrix ⍵}

⍝ keep drop x = x. It marks a place where a network that uses dropout applies it.
drop←{⍵}
