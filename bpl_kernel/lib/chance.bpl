⍝ Probability on lists. Exact arguments give exact results wherever no logarithm or root is taken.

⍝ normalise w = wᵢ / Σ w: weights made into probabilities
normalise←{⍵÷+/,⍵}

⍝ p prob A = P(A) = Σ p(ω) over the outcomes in A, where A is 1 for those outcomes and 0 for the rest
prob←{+/,⍺×⍵}

⍝ p given B = p(ω|B) = p(ω) / P(B) inside B and 0 outside, so (p given B) prob A is P(A|B)
given←{0=(⍺ prob ⍵)?"cannot condition on an event of probability 0" •signal "DOMAIN";normalise ⍺×⍵}

⍝ prior bayes likelihood = P(H|e) = P(e|H) P(H) / Σ P(e|H′) P(H′), with one item for each hypothesis H
bayes←{⍺ given ⍵}

⍝ p expect x = E[X] = Σ p(ω) X(ω)
expect←{+/,⍺×⍵}

⍝ p variance x = Var(X) = E[(X − E[X])²]
variance←{⍺ expect (⍵ - ⍺ expect ⍵)²}

⍝ p covariance [x y] = Cov(X, Y) = E[(X − E[X]) (Y − E[Y])]
covariance←{[x y]←⍵ ⋄ ⍺ expect (x - ⍺ expect x)×(y - ⍺ expect y)}

⍝ mean x = (1/n) Σ xᵢ
mean←{(+/⍵)÷≢⍵}

⍝ running x = the mean of the first one, the first two, … of x
running←{(+\⍵)÷1ₓ+⍳≢⍵}

⍝ [μ σ] normal x = exp(−(x − μ)² / 2σ²) / (σ √2π), the density of N(μ, σ²)
normal←{[μ σ]←⍺ ⋄ (*¯0.5×((⍵-μ)÷σ)²)÷σ×√π2}

⍝ [μ σ] logbell x = log of that density, which stays finite where the density itself would underflow
logbell←{[μ σ]←⍺ ⋄ (¯0.5×((⍵-μ)÷σ)²)-⍟σ×√π2}

⍝ p plog q = p log q for each outcome, and 0 wherever p is 0
plog←{⍺×⍟⍵+⍺=0}

⍝ entropy p = H(p) = −Σ p log p, in nats
entropy←{0-+/(⍵ plog ⍵)}

⍝ p crossentropy q = H(p, q) = −Σ p log q
crossentropy←{0-+/(⍺ plog ⍵)}

⍝ p klterms q = p log(p/q) for each outcome: 0 where p is 0, and ∞ where only q is
klterms←{(⍺ plog ⍺)-(⍺ plog ⍵)}

⍝ p kl q = KL(p ‖ q) = Σ p log(p/q)
kl←{+/(⍺ klterms ⍵)}

⍝ [μ σ] klnormal [m s] = KL(N(μ, σ²) ‖ N(m, s²)) = log(s/σ) + (σ² + (μ − m)²) / 2s² − 1/2
klnormal←{[μ σ]←⍺ ⋄ [m s]←⍵ ⋄ ¯0.5+(⍟s÷σ)+(σ²+(μ-m)²)÷2×s²}

⍝ [low high] f least starts = argmin f, between low and high: the lowest dip that is downhill from any of the starts
least←{f←⍶ ⋄ within←["lower":0⊃⍺ "upper":1⊃⍺] ⋄ ends←{within f⇄ ⍵}¨⍵ ⋄ costs←f¨ends ⋄ (costs⍳⌊/costs)⊃ends}

⍝ p jsd q = JSD(p ‖ q) = ½ KL(p ‖ m) + ½ KL(q ‖ m), where m = (p + q)/2
jsd←{m←(⍺+⍵)÷2 ⋄ ((⍺ kl m)+(⍵ kl m))÷2}

⍝ p mask u = r ~ Bernoulli(p), from uniform draws u: 1 keeps a unit, and p is the chance of keeping it
mask←{1ₓ×⍵<⍺}

⍝ p scaledmask u = r / p, which has mean 1 and variance (1 − p)/p
scaledmask←{(⍺ mask ⍵)÷⍺}

⍝ p gaussianmask ε = 1 + σε with σ² = (1 − p)/p, from standard normal draws ε
gaussianmask←{1+⍵×√(1-⍺)÷⍺}

⍝ pdata discriminator pg = D* = p_data / (p_data + p_g), the best discriminator
discriminator←{⍺÷⍺+⍵}

⍝ [pdata pg] ganvalue D = V(D) = Σ p_data log D + Σ p_g log(1 − D)
ganvalue←{[pdata pg]←⍺ ⋄ +/(pdata plog ⍵)+(pg plog 1-⍵)}
