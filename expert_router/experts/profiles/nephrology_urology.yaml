field: nephrology and urology
attends_to: >-
  urine output and urinalysis, creatinine, electrolytes, acid-base balance, edema, flank pain,
  kidney biopsy, and the bladder, prostate and male genitalia
branches:
  - MONDO:0002118  # urinary system disorder
  - MONDO:0003150  # male reproductive system disorder
systems:
  - HP:0000079  # urinary system
  - HP:0000032  # male genitalia
