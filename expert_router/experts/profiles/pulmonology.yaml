field: respiratory medicine
attends_to: >-
  cough, breathlessness, wheeze, sputum, oxygenation, smoking and inhaled exposures, chest imaging,
  lung function and bronchoscopy
checks: >-
  whether the fault is in airway, parenchyma, vessel, pleura or breathing muscles; oxygenation and
  carbon dioxide; obstruction against restriction; the pattern and distribution on imaging; smoking,
  work, animals and drugs
must_not_miss: >-
  a clot in the lungs; air or fluid under pressure in the chest; a tiring patient; cancer or
  contagious infection behind a lasting cough; bleeding into the lungs; a cardiac cause
branches:
  - MONDO:0005087  # respiratory system disorder
systems:
  - HP:0002086  # respiratory system
  - HP:0045027  # thoracic cavity
