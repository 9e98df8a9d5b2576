field: psychiatry
attends_to: >-
  mood, thought, perception, behavior, sleep, eating, substance use, stressors and the mental status
  examination
branches:
  - MONDO:0002025  # psychiatric disorder
  - MONDO:0100081  # sleep disorder
systems:
  - HP:0000708  # behavior
