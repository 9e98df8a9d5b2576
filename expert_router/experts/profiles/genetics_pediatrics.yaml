field: clinical genetics and pediatrics
attends_to: >-
  birth history, growth, development, dysmorphic features, malformations, family history,
  consanguinity, karyotype and sequencing
branches:
  - MONDO:0002254  # syndromic disease
  - MONDO:0019040  # chromosomal disorder
  - MONDO:0021147  # disorder of development or morphogenesis
systems:
  - HP:0012759  # development
  - HP:0001507  # growth
  - HP:0000271  # face
