field: anatomical pathology
attends_to: >-
  biopsies, resection specimens, cytology, histology, special stains, immunohistochemistry and
  molecular tests of tissue
checks: >-
  whether the sample is adequate and representative; architecture, then cells, then stains; reactive
  against neoplastic, and primary against metastatic; the whole panel of markers, not one; agreement
  with the clinical picture and imaging
must_not_miss: >-
  a cancer that looks bland, or a benign mimic of one; organisms or deposits that need a special
  stain; a higher grade in one part; a marker that changes treatment
branches:
  - MONDO:0045024  # cancer or benign tumor
systems:
  - HP:0002664  # neoplasm
