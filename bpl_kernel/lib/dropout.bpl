⍝ Dropout (Srivastava et al., 2014), drawing its masks from a stream that •rand made.

_plain←•load "./layers.bpl"

⍝ keep (stream dropping) x = x r / keep, where each r is 1 with probability keep and otherwise 0
dropping←{⍵×(⍺>⍶.roll((⍴⍵)⍴0))÷(•float ⍵)•float(⍺)}

⍝ layers stream: the layers of layers.bpl, with drop switched on
layers←{L←_plain ⋄ L.drop←⍵ dropping ⋄ L}
