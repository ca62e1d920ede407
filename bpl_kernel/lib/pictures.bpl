⍝ Batches of images, laid out as one picture for a notebook to show.

⍝ top heat x: colours for a batch of maps, from dark blue at 0 through red to pale yellow at top and above
heat←{
  stops←[0.05 0.03 0.25⋄0.45 0.1 0.5⋄0.85 0.25 0.3⋄0.99 0.65 0.15⋄1 1 0.75]
  (0⌈1-|(4×0⌈1⌊⍵÷⍺)-⊗⍳5)+.×stops
}

⍝ zoom gallery rows: a picture with a row for each batch of images in the list. A batch is grey or has three colours.
gallery←{
  zoom←⍺
  strip←{
    [n rows columns]←3↑⍴⍵
    colour←(3÷×/3↓⍴⍵)#⍠3[n rows columns ×/3↓⍴⍵]⍴⍵
    framed←1-[n 4+zoom×rows 4+zoom×columns]↑1-zoom#⍠1(zoom#⍠2(colour))
    [4+zoom×rows n×4+zoom×columns 3]⍴1 0⍉framed
  }
  •image ⍪/strip¨⍵
}
