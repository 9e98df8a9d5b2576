field: gastroenterology and hepatology
attends_to: >-
  abdominal pain, vomiting, bowel habit, bleeding, swallowing, jaundice, liver and pancreatic tests,
  endoscopy and abdominal imaging
checks: >-
  where the pain is, and its tie to meals and stool; weight loss, bleeding and anemia;
  hepatocellular against cholestatic tests, and the liver's synthetic function; alcohol, drugs and
  earlier operations
must_not_miss: >-
  perforation, obstruction or ischemia of the bowel; major bleeding; a failing liver or an infected
  bile duct; cancer behind a new symptom; a cause outside the abdomen
branches:
  - MONDO:0004335  # digestive system disorder
systems:
  - HP:0025031  # digestive system
