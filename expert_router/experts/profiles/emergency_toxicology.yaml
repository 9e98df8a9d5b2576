field: emergency medicine and toxicology
attends_to: >-
  unstable vital signs, shock, altered consciousness, trauma, burns, bites, overdose, poisons, drug
  effects and environmental exposure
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
