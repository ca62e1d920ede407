⍝ Statistics on lists of data: summaries, the draws that •distribution lacks, intervals and Metropolis.

_normal←•distribution "normal"
_need←{⍵?0;⍺ •signal "DOMAIN"}
_data←{
  _←"there is no data" _need 0<≢,⍵
  _←"the data has a missing number; (x=x)#x leaves those out" _need ∧/,⍵=⍵
  ⍵
}

⍝ mean x = (1/n) Σ xᵢ, for a list or for each row of a table
mean←{(+/⍵)÷¯1⌷1ₓ,⍴⍵}

⍝ deviation x = √((1/n) Σ (xᵢ − x̄)²), for a list or for each row of a table
deviation←{√mean (⍵-mean(⍵))²}

⍝ σ standarderror n = σ / √n, the standard deviation of a mean of n independent draws
standarderror←{⍺÷√⍵}

⍝ q quantile x = the value at position q (n − 1) of the sorted x, on a straight line between neighbours
quantile←{
  _←"a quantile's share goes on the left, and is from 0 to 1" _need ∧/,(⍺≥0)∧⍺≤1
  x←<1×_data(⍵) ⋄ at←⍺×¯1+≢x
  below←x.[⌊at] ⋄ above←x.[⌈at]
  below+(at-⌊at)×above-below
}

⍝ median x = the quantile at one half
median←{0.5 quantile ⍵}

⍝ values shares x = the share of x that equals each of the values
shares←{(+/⍺=⊗⍵)÷1×≢⍵}

⍝ edges histogram x = the middle "x" of each bin, and its "density": its share of all of x, over its width.
⍝ A bin holds its left edge, and the last holds its right edge too.
histogram←{
  widths←(1↓⍺)-¯1↓⍺ ⋄ x←1×_data(⍵)
  _←"the edges go on the left: two or more, each above the last" _need (0<≢widths)∧∧/widths>0
  counts←1↓(≢⍺)↑⍸⁻¹(⍺⍸x)-x=¯1⌷⍺
  ["x":(¯1↓⍺)+widths÷2 "density":counts÷widths×≢x]
}

⍝ p geometric n = n draws of the number of tries up to and including the first success: P(k) = (1 − p)ᵏ⁻¹ p
geometric←{
  _←"the chance of success goes on the left, above 0 and at most 1" _need (⍺>0)∧⍺≤1
  1+⌊(⍟1-¿⍵⍴0)÷⍟1-⍺
}

⍝ [N K m] hypergeometric n = n draws of how many are marked among m taken from N, of which K are marked
hypergeometric←{
  [N K m]←⍺
  _←"[N K m] are whole numbers, with K and m from 0 to N" _need ∧/(⍺=⌊⍺)∧(⍺≥0)∧⍺≤N
  take←{[taken marked]←⍵ ⋄ [taken+1 ; marked+(K-marked)>(N-taken)×¿(⍴marked)⍴0]}
  1⊃(take⍣m)[0 ; ⍵⍴0]
}

⍝ w categorical n = n positions from 0, each drawn with chance wᵢ / Σ w
categorical←{
  _←"the weights go on the left: none negative, and not all 0" _need (∧/⍺≥0)∧0<+/⍺
  (¯1↓(+\1×:⍺)÷+/⍺)⍸¿⍵⍴0
}

⍝ n resample x = n items of x, drawn with replacement; [B n] resample x has B such rows
resample←{x←_data(⍵) ⋄ x.[¿⍺⍴≢x]}

⍝ level central x = the quantiles at (1 − level)/2 and (1 + level)/2, between which that share of x lies
central←{(0.5+¯0.5 0.5×⍺) quantile ⍵}

⍝ level normalinterval x = x̄ ∓ z σ̂/√n, where P(−z ≤ Z ≤ z) = level; for a table, a row for each row
normalinterval←{
  reach←(_normal.quantile 0.5+⍺÷2)×(deviation(⍵))÷√¯1⌷⍴⍵
  (mean(⍵))+reach×⊗¯1 1
}

⍝ [a b] betaupdate [k m] = [a+k b+m], the posterior's parameters after k successes and m failures
betaupdate←{⍺+⍵}

⍝ [a b] betabinomial n = P(k) = C(n, k) B(a+k, b+n−k) / B(a, b), for k from 0 to n
betabinomial←{
  [a b]←⍺ ⋄ k←⍳1+⍵
  rising←{0,+\⍟⍺+⍳⍵}
  (k!⍵)×*(a rising ⍵)+(⌽(b rising ⍵))-+/⍟a+b+⍳⍵
}

⍝ here acceptance there = min(1, there / here), from the target's heights at the two places
acceptance←{1⌊⍵÷⍺}

⍝ start (f metropolis) [jumps u] = the places visited: each jump is taken if its uniform u is below the acceptance
metropolis←{
  [jumps u]←⍵ ⋄ f←⍶
  ⍺{jump←jumps.[⍵] ⋄ (u.[⍵]×f(⍺))<f(⍺+jump)?⍺+jump;⍺}\⍳≢u
}
