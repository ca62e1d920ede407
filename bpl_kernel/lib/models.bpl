⍝ A model is three records joined: a network, a method that gets [μ v] out of it, and an output distribution.
⍝   model←settings train [mlp,adf,dirichlet ; data]    data is a record of inputs x and targets y
⍝ A model's numbers, such as noise and c, are fields that you can change before training.
⍝ Training adds the parameters p, and stream, the model's own random numbers.

_special←•load "./special.bpl" ⋄ _outputs←•load "./outputs.bpl" ⋄ _training←•load "./training.bpl"
_plain←•load "./layers.bpl" ⋄ _dropout←•load "./dropout.bpl" ⋄ _adf←•load "./adf.bpl"
[mlp: convnet: curvenet: flownet:]←•load "./networks.bpl"

⍝ ── Methods. model.forward gives [μ v], from `copies` network outputs for each target.

⍝ plain: μ = f(x), and no variance
plain←["method":"plain" "copies":1 "passes":1 "forward":{μ←[_plain ⍺.p] ⍺.run ⍵ ⋄ [μ 0×μ]}]

⍝ dropout: μ = f(x) under a fresh random mask. A prediction averages over several passes.
dropout←["method":"dropout" "copies":1 "passes":30 "forward":{μ←[_dropout.layers(⍺.stream) ⍺.p] ⍺.run ⍵ ⋄ [μ 0×μ]}]

⍝ probout: [μ r] = f(x), and v = softplus(r)
probout←["method":"probout" "copies":2 "passes":1 "forward":{
  both←[_plain ⍺.p] ⍺.run ⍵ ⋄ K←(↑⌽⍴both)÷2
  [K↑⍠¯1(both) ; _floor+_special.softplus(K↓⍠¯1(both))]
}]

⍝ adf: [μ v] = the moments of f(x + ε), for ε ~ N(0, noise) on every input
adf←["method":"adf" "copies":1 "passes":1 "noise":0.01 "forward":{
  [μ v]←[_adf ⍺.p] ⍺.run ⍺.noise _adf.input ⍵
  [μ _floor+v]
}]

⍝ The least variance of an output, which keeps log v and 1/v finite
_floor←1E¯4

⍝ ── Output distributions. [model y] nll [μ v] is each target's loss, and point gives the prediction.

_classes←["point":{_special.softmax 64•float↑⍵} "size":{
  "labels must be a vector of whole numbers, from 0" _unless (1=≢⍴⍵)∧⍵≡⌊|⍵
  1+⌈/⍵
}]
_numbers←["point":{↑⍵} "size":{
  "targets need a row for each example: ⍪y makes a vector into a column" _unless 1<≢⍴⍵
  ↑⌽⍴⍵
}]
_target←{[model y]←⍺ ⋄ model.δ _outputs.smooth (↑⌽⍴↑⍵) _outputs.onehot y}

⍝ softmax: −Σ t log softmax(μ), where t is the label, smoothed by δ
softmax←_classes,["δ":0 "nll":{(⍺ _target ⍵) _outputs.crossentropy ↑⍵}]

⍝ dirichlet: −log Dir(t | softmax(μ)/s), where s = c₁ + c₂ √(Σ mv)
dirichlet←_classes,["δ":0.001 "c":[0.1 1] "nll":{
  (⍺ _target ⍵) _outputs.dirichlet [↑⍵ ; (↑⍺).c _outputs.scale ⍵]
}]

⍝ gaussian: −log N(y | μ, v)
gaussian←_numbers,["nll":{⍺₁ _outputs.gaussian ⍵}]

⍝ laplace: the power exponential with β = v and k = ½
laplace←_numbers,["k":0.5 "nll":{[model y]←⍺ ⋄ [y model.k] _outputs.powerexp ⍵}]

⍝ distance: ‖y − μ‖, the usual loss of a plain regression network. It ignores v.
distance←_numbers,["nll":{√1E¯12++/(⍺₁-↑⍵)²}]

⍝ ── Using a model

_unless←{⍵ ? 0 ; ⍺ •signal "DOMAIN"}
_has←{∧/⍵∊⍳⍠0(⍺)}
_title←{⍵ _has ["method"] ? ⍵.method," model" ; ""}
_forward←{
  "this model has no parameters yet: use the one that train returns" _unless ⍺ _has ["p"]
  ⍺ ⍺.forward ⍵
}

⍝ model loss [x y] = the mean of −log p(y | x)
⍝ The loss is taken in 64 bits. Converting at this one point lets the gradient flow back in the network's own 32.
loss←{[x y]←⍵ ⋄ _special.mean [⍺ y] ⍺.nll 64 •float ⍺ _forward x}

⍝ seed start [model data]: the model with random parameters p of the shapes that the data needs
start←{
  [model data]←⍵
  "give one part of the data, such as digits.train, not the whole record" _unless (data _has ["x"])∨~∨/["train" "test"]∊⍳⍠0(data)
  "the data must be a record of inputs x and targets y" _unless data _has ["x" "y"]
  "a model joins a network, a method and an output" _unless model _has ["run" "forward" "nll"]
  outputs←model.copies×model.size(data.y) ⋄ stream←•rand ⍺
  model.p←{stream _training.xavier ⍵}¨ outputs model.shapes 1↓⍴data.x
  model.stream←stream
  model
}

⍝ [x y] (model objective) p = the model's loss with the parameters p
objective←{model←⍶ ⋄ model.p←⍵ ⋄ model loss ⍺}

⍝ settings train [model data]: the model with p = argmin of its loss, trained from new parameters
train←{
  ⍺←⍬ ⋄ data←⍵₁
  given←_training.settings ⍺ ⋄ model←given.seed start ⍵
  given.name←{0=≢⍵ ? _title(model) ; ⍵}given.name
  model.p←[given data.x data.y] (model objective _training.descend) model.p
  model
}

⍝ f over x, a hundred examples at a time. Larger parts are slower: their memory is fetched afresh for each one.
_parts←{⍶¨(0=100|⍳≢⍵)⊂⍵}

⍝ model moments x = [μ v]
moments←{model←⍺ ⋄ parts←{model _forward ⍵} _parts ⍵ ⋄ [⍪/↑¨parts ⍪/1⊃¨parts]}

⍝ model expected x = the mean over the model's passes of its prediction: class probabilities, or numbers
expected←{model←⍺ ⋄ x←⍵ ⋄ ({⍵+model.point(model _forward x)}⍣(⍺.passes) 0)÷⍺.passes}

⍝ model predict x: the same, for any number of examples
predict←{⍪/ ⍺↣expected _parts ⍵}
