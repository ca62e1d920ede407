⍝ Gradient-sign attacks on pixels between 0 and 1. The operand is the loss that the attacker raises, as a function of x.

_models←•load "./models.bpl" ⋄ _scores←•load "./scores.bpl"
_clip←{0⌈1⌊⍵}
_sign←{(•float ⍵)•float×⍵}

⍝ ε (loss fgsm) x = clip(x + ε sign ∇loss(x)) (Goodfellow et al., 2015)
fgsm←{_clip ⍵+((•float ⍵)•float ⍺)×_sign(⍶∂ ⍵)}

⍝ ε (loss pgd) x: ten fgsm steps of ε/4, each brought back to within ε of x
⍝ (Madry et al., 2018)
pgd←{
  loss←⍶ ⋄ x←⍵ ⋄ ε←(•float x)•float(⍺)
  {(x-ε)⌈(x+ε)⌊(ε÷4 (loss fgsm) ⍵)}⍣10 x
}

⍝ [model y] own x = the loss that the model was trained on
own←{[model y]←⍺ ⋄ model _models.loss [⍵ y]}

⍝ [model y] crossentropy x = the mean of −log m[y], where m is the model's prediction
crossentropy←{[model y]←⍺ ⋄ _scores.mean y _scores.surprise model _models.expected ⍵}
