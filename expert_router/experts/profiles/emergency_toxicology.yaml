field: emergency medicine and toxicology
attends_to: >-
  unstable vital signs, shock, altered consciousness, trauma, burns, bites, overdose, poisons, drug
  effects and environmental exposure
checks: >-
  airway, breathing, circulation and glucose first; whether pupils, skin, pulse and bowel sounds
  form a toxidrome; every drug within reach, with dose and time; anion and osmolar gaps, and ECG
  intervals; the mechanism of injury
must_not_miss: >-
  compensated shock; a poison with an antidote or a silent interval; dangerous withdrawal; hidden
  bleeding or head injury; abuse or self-harm
branches:
  - MONDO:0029000  # poisoning
  - MONDO:0021178  # injury
  - MONDO:0043459  # radiation-induced disorder
  - MONDO:0043543  # iatrogenic disease
  - MONDO:0100366  # occupational disorder
  - MONDO:0002494  # substance-related disorder
  - MONDO:0020683  # acute disease
systems:
  - HP:0031273  # shock
  - HP:0004372  # reduced consciousness
  - HP:0004360  # acid-base balance
