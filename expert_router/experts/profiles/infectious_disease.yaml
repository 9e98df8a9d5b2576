field: infectious diseases
attends_to: >-
  fever, travel, contacts, animals, food, immune status, cultures, stains, serology, PCR and
  response to antimicrobials
branches:
  - MONDO:0005550  # infectious disease
  - MONDO:0021669  # post-infectious disorder
systems:
  - HP:0032101  # unusual infection
  - HP:0001945  # fever
