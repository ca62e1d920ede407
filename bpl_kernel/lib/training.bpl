⍝ Training by gradient descent. Parameters are a record, and arithmetic on a record reaches every array in it.

⍝ stream xavier shape: a layer with b = 0 and w uniform on ±√(6 / (fan in + fan out)), in 32-bit floats
xavier←{
  fans←(×/¯2↓⍵)×+/¯2↑⍵
  32•float["w":(√6÷fans)×¯1+2×⍺.roll(⍵⍴0) "b":(¯1↑⍵)⍴0]
}

⍝ [rate g] adam [p m u t], one step of Adam (Kingma and Ba, 2015) from the gradient g. Start at [p 0×p 0×p 0].
⍝ m ← 0.9m + 0.1g;  u ← 0.999u + 0.001g²;  p ← p − rate m̂ / (√û + 10⁻⁸), with m̂ = m/(1−0.9ᵗ), û = u/(1−0.999ᵗ)
adam←{
  [rate g]←⍺ ⋄ [p m u t]←⍵ ⋄ t←t+1
  m←(0.9×m)+0.1×g ⋄ u←(0.999×u)+0.001×g×g
  [size ε]←(•float p)•float(√1-0.999*t)×[rate÷1-0.9*t 1E¯8]
  [p-size×m÷ε+√u m u t]
}

_defaults←["epochs":20 "batch":64 "rate":0.001 "decay":$f "seed":0 "quiet":$f "name":""]

⍝ settings given: the defaults, with the given ones in their place
settings←{
  all←_defaults ⋄ 0=≢⍵ ? all ;
  names←⍳⍠0 ⍵ ⋄ unknown←names~⍳⍠0(all)
  0<≢unknown ? ("no setting is called ",(⍕↑unknown),": use epochs, batch, rate, decay, seed, quiet or name") •signal "DOMAIN" ;
  all.[names]←⍵
  ∨/1>[all.epochs all.batch] ? "epochs and batch must be at least 1" •signal "DOMAIN" ;
  all
}

⍝ [given x y] (loss descend) p: the parameters after Adam has minimised [x y] loss p over shuffled batches
⍝ With "decay", the rate falls in a straight line to 0. It prints the mean loss of the first and last epochs,
⍝ and of another whenever three seconds have passed, each after the "name" if there is one.
descend←{
  [given x y]←⍺ ⋄ s←settings given ⋄ loss←⍶ ⋄ n←≢x
  n≠≢y ? ("there are ",(⍬⍕n)," inputs but ",(⍬⍕≢y)," targets") •signal "LENGTH" ;
  steps←s.epochs×⌈n÷s.batch ⋄ total←0 ⋄ said←0 ⋄ stream←•rand s.seed+1
  tracked←{value←⍺ loss ⍵ ⋄ total+←(≢↑⍺)×•detach(value) ⋄ value}
  step←{
    [p m u t]←⍵ ⋄ rate←s.rate×1-s.decay×t÷steps
    [rate ; [x.[⍺] y.[⍺]] tracked∂ p] adam ⍵
  }
  epoch←{
    total⊢←0 ⋄ state←⍵ step/ ⌽(0=s.batch|⍳n)⊂(n stream.deal n)
    ~∞>|total ? "the loss is no longer a finite number: check the data, or lower the rate" •signal "DOMAIN" ;
    s.quiet∨(⍺>1)∧(⍺<s.epochs)∧3>•time(said) ? state ;
    ⎕←s.name,((0<≢s.name)#": "),"epoch ",(⍬⍕⍺)," of ",(⍬⍕s.epochs),", loss ",3⍕total÷n
    said⊢←•time 0 ⋄ state
  }
  ↑ [⍵ 0×⍵ 0×⍵ 0] epoch/ ⌽1+⍳s.epochs
}
