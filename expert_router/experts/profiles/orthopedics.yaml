field: orthopedics and skeletal medicine
attends_to: >-
  bone and joint pain, deformity, injury, range of motion, the spine, limbs and skeletal radiographs
branches:
  - MONDO:0002081  # musculoskeletal system disorder
  - MONDO:0005315  # bone fracture
systems:
  - HP:0000924  # skeleton
  - HP:0040064  # limbs
