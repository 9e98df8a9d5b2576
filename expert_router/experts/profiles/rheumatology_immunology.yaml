field: rheumatology and clinical immunology
attends_to: >-
  joint swelling and stiffness, inflammation in several organs, autoantibodies, complement,
  immunoglobulins, allergy and recurrent infection
branches:
  - MONDO:0005046  # immune system disorder
  - MONDO:0005554  # rheumatic disorder
  - MONDO:0018882  # inflammation of vessels
  - MONDO:0005578  # arthritic joint disease
systems:
  - HP:0002715  # immune system
