field: dermatology
attends_to: >-
  the form and distribution of rashes and skin lesions, itch, blisters, pigment, hair, nails,
  dermoscopy and skin biopsy
branches:
  - MONDO:0002051  # integumentary system disorder
systems:
  - HP:0001574  # skin, hair and nails
