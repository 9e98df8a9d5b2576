field: hematology and oncology
attends_to: >-
  blood counts and smears, bleeding and clotting, lymph nodes, masses, weight loss, bone marrow,
  histology and tumor markers
branches:
  - MONDO:0005570  # hematologic disorder
  - MONDO:0045024  # cancer or benign tumor
systems:
  - HP:0001871  # blood
  - HP:0002664  # neoplasm
