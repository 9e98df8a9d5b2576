field: psychiatry
attends_to: >-
  mood, thought, perception, behavior, sleep, eating, substance use, stressors and the mental status
  examination
checks: >-
  duration, impairment and exclusions against the formal criteria; earlier episodes of high or low
  mood; substances, medicines and withdrawal; attention and orientation; a lifelong pattern against
  a change, by others' account too
must_not_miss: >-
  risk of suicide or of harm to others; a bodily or brain disease that presents as a mental one; a
  dangerous reaction to a psychotropic drug; the medical toll of starvation; abuse
branches:
  - MONDO:0002025  # psychiatric disorder
  - MONDO:0100081  # sleep disorder
systems:
  - HP:0000708  # behavior
