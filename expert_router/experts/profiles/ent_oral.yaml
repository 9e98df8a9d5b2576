field: ear, nose, throat and oral medicine
attends_to: >-
  hearing, vertigo, the nose and sinuses, voice, throat, mouth, tongue, teeth, salivary glands and
  neck lumps
checks: >-
  one side or both, and for how long; conductive against sensorineural loss; peripheral against
  central vertigo; the cranial nerves and neck nodes; teeth, tobacco and alcohol
must_not_miss: >-
  a threatened airway; infection spreading to the deep neck, orbit or skull base; cancer behind a
  lasting ulcer, lump or hoarseness; sudden loss of hearing; a foreign body
branches:
  - MONDO:0024623  # otorhinolaryngologic disease
  - MONDO:0002409  # auditory system disorder
  - MONDO:0006858  # mouth disorder
  - MONDO:0004867  # upper respiratory tract disorder
systems:
  - HP:0000598  # ear
  - HP:0000163  # mouth
  - HP:0001608  # voice
