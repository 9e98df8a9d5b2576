field: orthopedics and skeletal medicine
attends_to: >-
  bone and joint pain, deformity, injury, range of motion, the spine, limbs and skeletal radiographs
checks: >-
  the mechanism, and whether the force explains the injury; mechanical against inflammatory or night
  pain; nerves and pulses beyond the lesion; the joints above and below; which part of which bones
  is abnormal, against age
must_not_miss: >-
  infection in a joint or bone; rising pressure in a limb; compression of the cord or its roots; a
  hidden or pathological fracture; a bone tumor; inflicted injury
branches:
  - MONDO:0002081  # musculoskeletal system disorder
  - MONDO:0005315  # bone fracture
systems:
  - HP:0000924  # skeleton
  - HP:0040064  # limbs
