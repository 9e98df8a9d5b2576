field: general surgery
attends_to: >-
  the acute abdomen, peritoneal signs, hernias, abscesses, wounds, trauma and complications of
  operations
checks: >-
  whether an operation is needed, and how soon; the order of symptoms, and change between
  examinations; peritoneal signs and the hernial orifices; earlier operations, and the days since
  the last; medical mimics of a surgical abdomen
must_not_miss: >-
  perforation; strangled or ischemic bowel; internal bleeding; a spreading infection of deep soft
  tissue; a leak or collection after an operation
branches:
  - MONDO:0004565  # intestinal obstruction
  - MONDO:0021178  # injury
systems:
  - HP:0004298  # abdominal wall
