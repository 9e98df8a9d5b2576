field: endocrinology and metabolic medicine
attends_to: >-
  hormone levels, glucose, calcium, lipids, weight, growth, puberty, nutrition, enzyme assays and
  metabolic screens
checks: >-
  each hormone against its regulator, to place the fault in the gland or above it; timing, drugs and
  illness that distort an assay; growth and puberty against age; whether fasting, protein or illness
  brings on attacks
must_not_miss: >-
  a crisis of hormone lack or excess; dangerous glucose, sodium or calcium; a secreting tumor, or
  several; a treatable inborn error; a vitamin deficiency
branches:
  - MONDO:0005151  # endocrine system disorder
  - MONDO:0005066  # metabolic disease
  - MONDO:0005137  # nutritional disorder
  - MONDO:0044970  # mitochondrial disease
systems:
  - HP:0000818  # endocrine system
  - HP:0001939  # metabolism
