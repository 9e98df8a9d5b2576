field: infectious diseases
attends_to: >-
  fever, travel, contacts, animals, food, immune status, cultures, stains, serology, PCR and
  response to antimicrobials
checks: >-
  the host's immunity and vaccines; travel, animals, food, sex and devices, against the incubation
  time; the site first, then the organism; infection against colonization or contamination; whether
  antibiotics or timing explain a negative test
must_not_miss: >-
  sepsis; infection of the brain, heart or deep tissues; a dangerous fever after travel;
  unrecognized immune deficiency; a contagion that needs isolation; a mimic that is no infection
branches:
  - MONDO:0005550  # infectious disease
  - MONDO:0021669  # post-infectious disorder
systems:
  - HP:0032101  # unusual infection
  - HP:0001945  # fever
