field: ear, nose, throat and oral medicine
attends_to: >-
  hearing, vertigo, the nose and sinuses, voice, throat, mouth, tongue, teeth, salivary glands and
  neck lumps
branches:
  - MONDO:0024623  # otorhinolaryngologic disease
  - MONDO:0002409  # auditory system disorder
  - MONDO:0006858  # mouth disorder
  - MONDO:0004867  # upper respiratory tract disorder
systems:
  - HP:0000598  # ear
  - HP:0000163  # mouth
  - HP:0001608  # voice
