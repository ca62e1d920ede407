⍝ Network architectures. Each is a record of two functions:
⍝   K shapes input    the shape of every layer's weights, for K outputs and one example of that shape
⍝   [L p] run x       the network, written once for any set of layers L: layers.bpl or adf.bpl

⍝ mlp: input → 128 → 128 → K
mlp←["shapes":{["a":[×/⍵ 128] "b":[128 128] "c":[128 ⍺]]}]
mlp.run←{
  [L p]←⍺
  h←0.5 L.drop L.relu p.a L.dense L.flat ⍵
  h←0.5 L.drop L.relu p.b L.dense h
  p.c L.dense h
}

⍝ convnet: 5×5 convolution with stride 2 → 3×3 convolution → max pooling → 64 → K
convnet←["shapes":{
  pooled←×/⌊(⌈(2↑⍵)÷2)÷2
  ["a":[5 5 ⍵₂ 8] "b":[3 3 8 16] "c":[16×pooled 64] "d":[64 ⍺]]
}]
convnet.run←{
  [L p]←⍺
  h←L.relu [p.a 2] L.conv ⍵
  h←L.relu 2 L.maxpool [p.b 1] L.conv h
  h←0.5 L.drop L.relu p.c L.dense L.flat h
  p.d L.dense h
}

⍝ curvenet: input → 32 → 32 → K, with leaky ReLU
curvenet←["shapes":{["a":[×/⍵ 32] "b":[32 32] "c":[32 ⍺]]}]
curvenet.run←{
  [L p]←⍺
  h←0.1 L.leaky p.a L.dense L.flat ⍵
  p.c L.dense 0.1 L.leaky p.b L.dense h
}

⍝ flownet: four 3×3 convolutions encode at a quarter of the size,
⍝ and a transposed one decodes K maps at full size
flownet←["shapes":{
  ["a":[3 3 ⍵₂ 16] "b":[3 3 16 16] "c":[3 3 16 32] "d":[3 3 32 32] "e":[4 4 32 ⍺]]
}]
flownet.run←{
  [L p]←⍺
  h←0.1 L.leaky [p.a 1] L.conv ⍵
  h←0.1 L.leaky [p.b 2] L.conv h
  h←0.1 L.leaky [p.c 2] L.conv h
  h←0.1 L.leaky [p.d 1] L.conv h
  [p.e 4] L.deconv h
}
