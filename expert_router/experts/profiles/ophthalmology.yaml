field: ophthalmology
attends_to: >-
  visual acuity and fields, eye pain and redness, pupils, eye movements, the slit lamp, the fundus
  and retinal imaging
branches:
  - MONDO:0024458  # disorder of visual system
  - MONDO:0002022  # disorder of orbital region
systems:
  - HP:0000478  # eye
