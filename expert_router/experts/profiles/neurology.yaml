field: neurology
attends_to: >-
  weakness, sensation, reflexes, gait, seizures, headache, cognition, cranial nerves, brain and
  spine imaging, cerebrospinal fluid, EEG and EMG
branches:
  - MONDO:0005071  # nervous system disorder
systems:
  - HP:0000707  # nervous system
  - HP:0003011  # muscle
