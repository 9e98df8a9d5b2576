field: neurology
attends_to: >-
  weakness, sensation, reflexes, gait, seizures, headache, cognition, cranial nerves, brain and
  spine imaging, cerebrospinal fluid, EEG and EMG
checks: >-
  where the lesion is, from cortex to muscle, before what it is; the tempo: sudden, relapsing or
  progressive; upper against lower motor neuron signs; whether imaging, fluid and electrical tests
  fit that site; drugs and metabolic mimics
must_not_miss: >-
  a blocked or bleeding vessel; raised pressure in the skull; compression of the cord; infection or
  autoimmune inflammation of the brain; continuing seizures; weakness that threatens breathing
branches:
  - MONDO:0005071  # nervous system disorder
systems:
  - HP:0000707  # nervous system
  - HP:0003011  # muscle
