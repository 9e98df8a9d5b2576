field: clinical genetics and pediatrics
attends_to: >-
  birth history, growth, development, dysmorphic features, malformations, family history,
  consanguinity, karyotype and sequencing
checks: >-
  pregnancy, birth and growth against age; delay against loss of skills; the pattern of inheritance
  over three generations; the rarest feature, and whether one cause explains them all; what the
  genetic test used cannot detect, and whether a variant fits the phenotype
must_not_miss: >-
  a treatable metabolic disease; serious infection or a heart defect in a newborn; a syndrome that
  carries a risk of cancer or sudden death; a teratogen; abuse or neglect
branches:
  - MONDO:0002254  # syndromic disease
  - MONDO:0019040  # chromosomal disorder
  - MONDO:0021147  # disorder of development or morphogenesis
systems:
  - HP:0012759  # development
  - HP:0001507  # growth
  - HP:0000271  # face
