field: cardiology and vascular medicine
attends_to: >-
  chest pain, palpitations, syncope, murmurs, heart failure, blood pressure, pulses, the ECG,
  echocardiography and angiography
branches:
  - MONDO:0004995  # cardiovascular disorder
systems:
  - HP:0001626  # cardiovascular system
