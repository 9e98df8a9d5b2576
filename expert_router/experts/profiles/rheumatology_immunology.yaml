field: rheumatology and clinical immunology
attends_to: >-
  joint swelling and stiffness, inflammation in several organs, autoantibodies, complement,
  immunoglobulins, allergy and recurrent infection
checks: >-
  inflammatory against mechanical; the number and symmetry of joints; skin, eyes, kidneys, lungs and
  nerves; whether an antibody fits the picture; which arm of immunity the infections point to
must_not_miss: >-
  an infected joint; vessel inflammation that threatens sight or an organ; a hyperinflammatory
  state; severe immune deficiency; allergic swelling of the airway; infection or cancer as a mimic
branches:
  - MONDO:0005046  # immune system disorder
  - MONDO:0005554  # rheumatic disorder
  - MONDO:0018882  # inflammation of vessels
  - MONDO:0005578  # arthritic joint disease
systems:
  - HP:0002715  # immune system
