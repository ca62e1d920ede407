⍝ A network with one input, one hidden layer and one output, small enough to train while you watch.
⍝ Its parameters θ have three rows: each hidden unit's weight w, its bias b, and its weight v in the output.

⍝ θ units x = max(0, wx + b), with a row for each input and a column for each unit
units←{0⌈(⍉⊃[⍵ 1+0×⍵])+.×2↑⍺}

⍝ [θ r] predict x = Σ v r max(0, wx + b), where r is the units' mask, or its mean
predict←{[θ r]←⍺ ⋄ (r×(θ units ⍵))+.×2⌷θ}

⍝ y error guess = (1/n) Σ (guess − y)²
error←{(+/(⍵-⍺)²)÷≢⍺}

⍝ [x y r] gradient θ = the derivative of (y error [θ r] predict x) with respect to θ
gradient←{
  [x y r]←⍺ ⋄ v←2⌷⍵ ⋄ h←r×(⍵ units x) ⋄ miss←((h+.×v)-y)×2÷≢y ⋄ live←r×h≠0
  ⊃[v×(miss×x)+.×live ; v×miss+.×live ; miss+.×h]
}

⍝ [x y masks rate] train [θ m s] = a step θ ← θ − rate m/√s for each mask in turn,
⍝ where m and s are running means of the gradient and of its square
train←{
  [x y masks rate]←⍺
  step←{
    [θ m s t]←⍵ ⋄ g←[x y t⌷masks] gradient θ
    m←(0.9×m)+0.1×g ⋄ s←(0.99×s)+0.01×g²
    [θ-rate×m÷1E¯8+√s ; m ; s ; t+1]
  }
  3↑step⍣(≢masks)⊢⍵,0
}
