⍝ Output layers: how unlikely a target is under the distribution that a network's [μ v] describes.
⍝ Each loss is a negative log-density in nats, constants included. The last axis holds one example's outputs.

_special←•load "./special.bpl"
_lgamma←_special.lgamma

⍝ y gaussian [μ v] = Σⱼ ½ log 2πvⱼ + (yⱼ−μⱼ)² / 2vⱼ
gaussian←{[μ v]←⍵ ⋄ +/0.5×(⍟π2×v)+(⍺-μ)²÷v}

⍝ [y k] powerexp [μ β] = ½ Σⱼ log βⱼ + ½ (Σⱼ (yⱼ−μⱼ)²/βⱼ)ᵏ + log Z, for d outputs, where
⍝ Z = π^(d/2) 2^(d/2k) Γ(1 + d/2k) / Γ(1 + d/2). The 1E¯12 keeps the gradient finite at y = μ.
powerexp←{
  [y k]←⍺ ⋄ [μ β]←⍵ ⋄ half←0.5×↑⌽⍴μ
  logZ←(half×⍟π1)+((half÷k)×⍟2)+(_lgamma 1+half÷k)-(_lgamma 1+half)
  logZ+0.5×(+/⍟β)+(1E¯12++/(y-μ)²÷β)*k
}

⍝ K onehot y: 1 at each label and 0 at the other K−1 classes
onehot←{1×⍵=⊗⍳⍺}

⍝ δ smooth t = (t + δ) / (1 + Kδ), which moves a one-hot t off the edge of the simplex
smooth←{(⍵+⍺)÷1+⍺×↑⌽⍴⍵}

⍝ t crossentropy μ = −Σⱼ tⱼ log softmax(μ)ⱼ
crossentropy←{-+/⍺×_special.logsoftmax(⍵)}

⍝ [c₁ c₂] scale [μ v]: s = c₁ + c₂ √(Σⱼ mⱼvⱼ), where m = softmax(μ)
scale←{[c_1 c_2]←⍺ ⋄ [μ v]←⍵ ⋄ c_1+c_2×√1E¯12++/v×_special.softmax(μ)}

⍝ t dirichlet [μ s] = Σⱼ log Γ(αⱼ) − log Γ(Σⱼ αⱼ) − Σⱼ (αⱼ−1) log tⱼ, where α = softmax(μ)/s
⍝ log Γ(α) is taken as log Γ(α+1) − log α, which stays finite where α rounds to 0.
dirichlet←{
  [μ s]←⍵ ⋄ logalpha←(_special.logsoftmax μ)-⍟s ⋄ alpha←*logalpha
  (+/(_lgamma alpha+1)-logalpha+(alpha-1)×⍟⍺)-(_lgamma ÷s)
}
