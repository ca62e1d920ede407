⍝ Optical flow: what a network is given, and how its answers are scored.
⍝ A pair has the axes example, row, column, picture. A flow has each pixel's motion right and down on its last axis.

_scores←•load "./scores.bpl" ⋄ _outputs←•load "./outputs.bpl"

⍝ The mean of the 7×7 pixels around each pixel
_nearby←{(+/ +/ +/ ["size":1 7 7;"edge":"clamp"]↕⍵)÷49}

⍝ features pair = [a/c, d/c] at each pixel, where a is the pictures' mean less its local mean, d is their difference,
⍝ and c = 0.02 + √(local mean of a²) is the contrast. Brightness and contrast say nothing about motion.
features←{
  first←⍵.[∞ 0] ⋄ second←⍵.[∞ 1]
  a←0.5×first+second ⋄ a←a-_nearby(a)
  (a.[∞ ¯∞],(second-first).[∞ ¯∞])÷0.02+√_nearby(a×a)
}

⍝ spread β = √(12 √(β₁β₂)), the standard deviation in pixels that the power exponential with k = ½ has on an axis
spread←{√12×√×/⍵}

⍝ data assess [μ β]: the mean endpoint error; that of predicting no motion; the mean log-likelihood under the power
⍝ exponential with k = ½; and the rank correlation of spread with error. Where data marks known pixels, only they count.
assess←{
  [μ β]←64 •float ⍵ ⋄ y←⍺.y ⋄ error←y _scores.endpoint μ
  kept←⍸,_known(⍺) ⋄ some←{(,⍵).[kept]} ⋄ mean←_scores.mean∘some
  nll←[y 0.5] _outputs.powerexp [μ β] ⋄ ρ←(some spread β) _scores.spearman (some error)
  ["error":(mean error) "no motion":(mean y _scores.endpoint 0) "log-likelihood":-mean(nll) "rank correlation":ρ]
}
_known←{∨/["known"]∊⍳⍠0(⍵) ? ⍵.known ; (¯1↓⍴⍵.y)⍴$t}
