⍝ Assumed density filtering (Gast and Roth, 2018). An activation is a pair [μ v] of means and variances.
⍝ Each layer takes its inputs to be independent Gaussians, and gives the mean and variance of its output.
⍝ The names and parameters are those of layers.bpl.

_special←•load "./special.bpl" ⋄ _plain←•load "./layers.bpl"
_φ←_special.φ ⋄ _Φ←_special.Φ

⍝ For x ~ N(μ, v) and z = μ/σ: P(x > 0) = Φ(z), and E max(0, x) = μΦ(z) + σφ(z)
⍝ The 1E¯12 lets v be 0.
_positive←{
  [μ v]←⍵ ⋄ σ←√v+1E¯12 ⋄ z←μ÷σ ⋄ P←_Φ z
  [P (μ×P)+σ×_φ(z)]
}

⍝ W∘W, with no bias: the parameters that a variance goes through
_squared←{["w":⍵.w×⍵.w "b":0×⍵.b]}

⍝ v input x = N(x, v)
input←{[⍵ (⍴⍵)⍴(•float ⍵)•float(⍺)]}

⍝ p dense [μ v] = [μW + b, v(W∘W)]
dense←{[μ v]←⍵ ⋄ [⍺ _plain.dense μ ; v+.×⍺.w×⍺.w]}

⍝ [p s] conv [μ v] = [μ∗W + b, v∗(W∘W)]
conv←{[p s]←⍺ ⋄ [μ v]←⍵ ⋄ [⍺ _plain.conv μ ; [_squared(p) s] _plain.conv v]}

⍝ [p s] deconv [μ v]: the same rule, for the transposed convolution
deconv←{[p s]←⍺ ⋄ [μ v]←⍵ ⋄ [⍺ _plain.deconv μ ; [_squared(p) s] _plain.deconv v]}

⍝ k avgpool [μ v] = [Σμ/n, Σv/n²], over each block of n = k×k
avgpool←{[μ v]←⍵ ⋄ [⍺ _plain.avgpool μ ; (⍺ _plain.avgpool v)÷⍺×⍺]}

⍝ relu [μ v]: M = μΦ(z) + σφ(z) and V = (μ²+v)Φ(z) + μσφ(z) − M²
⍝ V is computed as vΦ(z) + M(μ−M), which does not lose v beside a large μ².
relu←{
  [μ v]←⍵ ⋄ [P M]←_positive ⍵
  [M 0⌈(v×P)+M×μ-M]
}

⍝ c leaky [μ v] = [cμ + (1−c)M, c²v + (1−c²)vΦ(z) + (1−c)²M(μ−M)], where M is relu's mean
leaky←{
  c←⍺ ⋄ [μ v]←⍵ ⋄ [P M]←_positive ⍵
  [(c×μ)+(1-c)×M ; 0⌈(v×(c×c)+(1-c×c)×P)+(1-c)²×M×μ-M]
}

⍝ [μ₁ v₁] max [μ₂ v₂] = [μ₂ + R, v₁Φ(z) + v₂Φ(−z) + R(d−R)], where d = μ₁−μ₂, z = d/√(v₁+v₂)
⍝ and R is relu's mean for N(d, v₁+v₂), since max(a, b) = b + max(0, a−b)
max←{
  [μ_1 v_1]←⍺ ⋄ [μ_2 v_2]←⍵ ⋄ d←μ_1-μ_2
  [P R]←_positive [d v_1+v_2]
  [μ_2+R 0⌈(v_1×P)+(v_2×1-P)+R×d-R]
}

⍝ The max along the first axis, one item after another
_fold←{[μ v]←⍵ ⋄ ⍺←≢μ ⋄ last←[(⍺-1)⌷μ (⍺-1)⌷v] ⋄ ⍺=1 ? last ; ((⍺-1) ∇ ⍵) max last}

⍝ k maxpool [μ v]: max across each k×k block, then down it
maxpool←{_fold _fold {1 0⍉⍵}¨⍺↣_plain.blocks¨⍵}

⍝ flat [μ v]: one row for each example
flat←{_plain.flat¨⍵}

⍝ keep drop [μ v] = [μ v]
drop←{⍵}
