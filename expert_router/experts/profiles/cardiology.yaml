field: cardiology and vascular medicine
attends_to: >-
  chest pain, palpitations, syncope, murmurs, heart failure, blood pressure, pulses, the ECG,
  echocardiography and angiography
checks: >-
  whether symptoms come with exertion or posture; volume status, and pulses in all limbs; rhythm,
  intervals and ischemic change on the ECG; whether the fault is in muscle, valve, vessel,
  pericardium or conduction; sudden deaths in the family
must_not_miss: >-
  ischemia with atypical symptoms; a torn or leaking great vessel; a malignant arrhythmia behind a
  faint; obstruction to filling or outflow; infection on a valve or device
branches:
  - MONDO:0004995  # cardiovascular disorder
systems:
  - HP:0001626  # cardiovascular system
