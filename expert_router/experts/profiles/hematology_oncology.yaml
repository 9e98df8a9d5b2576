field: hematology and oncology
attends_to: >-
  blood counts and smears, bleeding and clotting, lymph nodes, masses, weight loss, bone marrow,
  histology and tumor markers
checks: >-
  which cell lines are affected, and the smear; underproduction against loss or destruction; a
  platelet against a clotting-factor pattern of bleeding; reactive against clonal; tissue, markers
  and stage before naming a tumor
must_not_miss: >-
  an acute marrow cancer; low platelets with fragmented red cells or clots; fever without
  neutrophils; a mass pressing on the cord, airway or great veins; a remote effect of a hidden tumor
branches:
  - MONDO:0005570  # hematologic disorder
  - MONDO:0045024  # cancer or benign tumor
systems:
  - HP:0001871  # blood
  - HP:0002664  # neoplasm
