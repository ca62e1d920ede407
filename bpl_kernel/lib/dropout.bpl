⍝ The layers of layers.bpl, with dropout switched on (Srivastava et al., 2014).

[dense: conv: deconv: avgpool: maxpool: relu: leaky: flat:]←•load "./layers.bpl"

⍝ keep drop x = x r / keep, where each r is 1 with probability keep and otherwise 0
drop←{⍵×(⍺>¿(⍴⍵)⍴0)÷(•float ⍵)•float(⍺)}
