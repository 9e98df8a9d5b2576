field: gastroenterology and hepatology
attends_to: >-
  abdominal pain, vomiting, bowel habit, bleeding, swallowing, jaundice, liver and pancreatic tests,
  endoscopy and abdominal imaging
branches:
  - MONDO:0004335  # digestive system disorder
systems:
  - HP:0025031  # digestive system
