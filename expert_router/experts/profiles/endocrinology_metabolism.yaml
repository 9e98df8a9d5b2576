field: endocrinology and metabolic medicine
attends_to: >-
  hormone levels, glucose, calcium, lipids, weight, growth, puberty, nutrition, enzyme assays and
  metabolic screens
branches:
  - MONDO:0005151  # endocrine system disorder
  - MONDO:0005066  # metabolic disease
  - MONDO:0005137  # nutritional disorder
  - MONDO:0044970  # mitochondrial disease
systems:
  - HP:0000818  # endocrine system
  - HP:0001939  # metabolism
