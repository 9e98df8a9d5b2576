field: diagnostic radiology
attends_to: >-
  radiographs, ultrasound, CT, MRI, nuclear scans, angiography and the wording of imaging reports
checks: >-
  the finding itself, apart from the report's interpretation; its compartment, margins, density or
  signal, and enhancement; change since earlier studies; whether this technique could show the
  suspected disease; normal variants and artifacts
must_not_miss: >-
  free air, active bleeding or a blocked vessel; mass effect; aggressive features in a lesion; a
  second finding after the first; a misplaced tube or line
