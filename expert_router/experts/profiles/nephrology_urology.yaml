field: nephrology and urology
attends_to: >-
  urine output and urinalysis, creatinine, electrolytes, acid-base balance, edema, flank pain,
  kidney biopsy, and the bladder, prostate and male genitalia
checks: >-
  acute against chronic; a cause before, in or after the kidney; the sediment and the amount of
  protein; volume status, acid-base balance and urine electrolytes; drugs and contrast that harm the
  kidney
must_not_miss: >-
  rapidly progressive glomerular disease; an obstructed, infected kidney; dangerous potassium or
  sodium; a testis losing its blood supply; cancer behind painless bleeding
branches:
  - MONDO:0002118  # urinary system disorder
  - MONDO:0003150  # male reproductive system disorder
systems:
  - HP:0000079  # urinary system
  - HP:0000032  # male genitalia
