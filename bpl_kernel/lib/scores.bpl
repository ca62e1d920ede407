⍝ Scores of predictions. m has a row of class probabilities for each example, and y holds the labels.

[mean:]←•load "./special.bpl"
_log←{⍟1E¯300⌈64•float⍵}

⍝ guess m = argmaxⱼ mⱼ
guess←{↑∘⍒⍤1 ⍵}

⍝ y accuracy m = the fraction of guesses that are right
accuracy←{mean 1×⍺=guess(⍵)}

⍝ y surprise m = −log m[y], each example's cross-entropy
surprise←{-_log(+/⍵×⍺=⊗⍳↑⌽⍴⍵)}

⍝ entropy m = −Σⱼ mⱼ log mⱼ
entropy←{-+/⍵×_log(⍵)}

⍝ a correlation b = Cov(a, b) / √(Var a Var b), Pearson's r
correlation←{a←,⍺-mean(⍺) ⋄ b←,⍵-mean(⍵) ⋄ (+/a×b)÷√(+/a×a)×+/b×b}

⍝ ranks x: each item's place in ascending order, from 1; equal items share the mean of their places
ranks←{x←,⍵ ⋄ 0.5×1+((<x)⍸x)+(≢x)-(<-x)⍸-x}

⍝ a spearman b = the correlation of the ranks
spearman←{(ranks ⍺) correlation (ranks ⍵)}

⍝ flag auroc score = P(a flagged example scores above an unflagged one), with ties counting ½
auroc←{n←+/1×⍺ ⋄ ((+/⍺×ranks(⍵))-0.5×n×n+1)÷n×(≢⍺)-n}

⍝ y reliability m: for each tenth of confidence maxⱼ mⱼ that has examples, their share, mean confidence and accuracy
reliability←{
  confidence←⌈/⍵ ⋄ right←1×⍺=guess(⍵)
  bins←1×(⍳10)=⊗9⌊⌊10×confidence ⋄ bins←(0<+/bins)#bins ⋄ n←+/bins
  ["share":n÷≢⍺ "confidence":(bins+.×confidence)÷n "accuracy":(bins+.×right)÷n]
}

⍝ y calibration m = Σ share × |accuracy − confidence|, the expected calibration error
calibration←{r←⍺ reliability ⍵ ⋄ +/r.share×|r.accuracy-r.confidence}

⍝ y report m: a classifier's scores. r correlates entropy with cross-entropy, auroc is entropy's for finding errors,
⍝ and overconfident is the fraction of errors made with a probability above 0.9.
report←{
  wrong←⍺≠guess(⍵) ⋄ H←entropy ⍵ ⋄ loss←⍺ surprise ⍵
  scores←["accuracy":(⍺ accuracy ⍵) "cross-entropy":(mean loss) "r":(H correlation loss) "auroc":(wrong auroc H)]
  scores,["calibration":(⍺ calibration ⍵) "overconfident":(+/1×wrong∧0.9<⌈/⍵)÷+/1×wrong]
}

⍝ y endpoint μ = ‖y − μ‖, along the last axis
endpoint←{√+/(⍺-⍵)²}

⍝ table rows: a record of records of numbers as one keyed matrix, rounded to three places
table←{(⌊0.5+1000×⊃⍵)÷1000}
