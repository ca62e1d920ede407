⍝ Special functions that ∂ can differentiate. Each keeps the float width of its argument.

_normal←•distribution "normal"

⍝ φ(z) = exp(−z²/2) / √(2π), the standard normal density
φ←{(*¯0.5×⍵×⍵)÷√π2}

⍝ Φ(z) = P(Z ≤ z), the standard normal distribution function; Φ′ = φ
Φ←{_normal.cdf ⍵}
Φ∂←{⍺×φ(⍵)}

⍝ log Γ(x) for x > 0: Stirling's series at y = x+8, brought back by Γ(x+1) = x Γ(x)
lgamma←{
  y←⍵+8 ⋄ r←÷y×y
  series←((÷12)-r×(÷360)-r×(÷1260)-r÷1680)÷y
  ((y-0.5)×⍟y)+(0.5×⍟π2)+series-y++/⍟⍵+⊗(•float ⍵)•float⍳8
}

⍝ softplus(x) = log(1 + eˣ), with the larger exponent taken out so that nothing overflows
softplus←{top←0⌈•detach(⍵) ⋄ top+⍟(*-top)+*⍵-top}

⍝ log softmax(x)ⱼ = xⱼ − log Σₖ exp xₖ, along the last axis
logsoftmax←{x←⍵-⌈/•detach(⍵) ⋄ x-⍟+/*x}

⍝ softmax(x)ⱼ = exp xⱼ / Σₖ exp xₖ, along the last axis
softmax←{*logsoftmax(⍵)}

⍝ mean(x) = Σx / n, over every item
mean←{(+/,⍵)÷≢,⍵}
