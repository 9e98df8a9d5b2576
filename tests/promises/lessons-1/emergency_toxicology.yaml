# Edit, add or delete lessons as you see fit. Only `diagnosis` and some `cues` or `advice` are needed.
# Leave `from` as it is: it keeps a lesson from the cases that it was learnt from, and from their twins.

- diagnosis: Frostbite
  wrong: 1
  cues: [abnormal blistering of the skin, waxy, numb fingertips, snow hole, night]
  mistaken_for: [paraneoplastic pemphigus]
  from: [skier]

- diagnosis: Zinc fume fever
  wrong: 1
  cues: [sweet metallic taste, chills, parageusia, cutting, morning, leukocytosis, aching limbs,
    welder, evening, shed, wore, recovers, clear, pulse]
  mistaken_for: [mercury poisoning]
  from: [welder]
