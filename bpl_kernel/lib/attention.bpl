⍝ The weights of multi-head attention on one sequence x, with a row for each token.
⍝ The parameters p are a record: q and k have the axes head, feature, width.

⍝ causal n: M[t,u] is 0 where token t may read token u, which is where u ≤ t, and very negative elsewhere
causal←{[t u]←•index[⍵ ⍵] ⋄ :¯1E9×t<u}

⍝ k softmax s = exp(s) / Σₖ exp(s), along the index k. Taking away the largest score keeps exp from overflowing.
softmax←{e←*⍵-⌈/⍠⍺⁝⍵ ⋄ e÷+/⍠⍺⁝e}

⍝ p scores x: S[h,t,u] = Σⱼ Q[h,t,j] K[h,u,j] / √width, where Q[h,t,j] = Σ_d x[t,d] q[h,d,j], and K likewise
scores←{
  [[h d j] t u]←•index[⍴⍺.q ≢⍵ ≢⍵]
  queries←⍵.[t d]+.×⍠d⁝⍺.q.[h d j]
  keys←⍵.[u d]+.×⍠d⁝⍺.k.[h d j]
  :[h t u]⍉⁻¹(queries+.×⍠j⁝keys)÷√≢j
}

⍝ M weights S: A[h,t,u] = softmax over u of S[h,t,u] + M[t,u]
weights←{[h t u]←•index⍴⍵ ⋄ :u⁝softmax⍵.[h t u]+⍺.[t u]}

⍝ tokens words: a row for each word, with a 1 for which of the different words it is, then a 1 for its place
tokens←{kinds←∪⍵ ⋄ 1×((kinds⍳⍵)=⊗⍳≢kinds),=⊗⍨⍳≢⍵}

⍝ strength readers x: q and k for three heads that can be read by eye, for an x from tokens.
⍝ The heads look for the previous token, for the same word, and for the first token.
⍝ A token that a head looks for scores strength, and any other scores 0.
readers←{
  [n features]←⍴⍵ ⋄ kinds←features-n
  [d j]←•index[features features]
  place←d≥kinds
  q←[place∧(d=j+1)∧j≥kinds⋄(~place)∧d=j⋄place∧j=kinds]
  ["q":(⍺×(√features)×:q) "k":(1×[3 features features]⍴d=j)]
}
