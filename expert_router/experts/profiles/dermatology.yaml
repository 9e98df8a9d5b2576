field: dermatology
attends_to: >-
  the form and distribution of rashes and skin lesions, itch, blisters, pigment, hair, nails,
  dermoscopy and skin biopsy
checks: >-
  the primary lesion, apart from scratching and treatment; its distribution and evolution; mucosa,
  scalp, nails, palms and soles; new drugs and contacts; whether the biopsy fits the clinical
  picture
must_not_miss: >-
  a severe drug reaction; a rash that does not blanch in an ill patient; pain out of proportion to
  the skin's look; cancer in a changing or unhealing lesion; a skin sign of internal disease
branches:
  - MONDO:0002051  # integumentary system disorder
systems:
  - HP:0001574  # skin, hair and nails
