field: ophthalmology
attends_to: >-
  visual acuity and fields, eye pain and redness, pupils, eye movements, the slit lamp, the fundus
  and retinal imaging
checks: >-
  acuity, pupils, pressure and fields in each eye; painful or painless, sudden or gradual, one eye
  or both; the site, from cornea to visual cortex; whether the eye shows a systemic disease or a
  drug's effect
must_not_miss: >-
  an acute rise in pressure; a detached or ischemic retina or nerve; infection in the eye or orbit;
  an open globe or chemical burn; a tumor behind a white pupil or swollen disc
branches:
  - MONDO:0024458  # disorder of visual system
  - MONDO:0002022  # disorder of orbital region
systems:
  - HP:0000478  # eye
