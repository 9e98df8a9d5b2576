field: respiratory medicine
attends_to: >-
  cough, breathlessness, wheeze, sputum, oxygenation, smoking and inhaled exposures, chest imaging,
  lung function and bronchoscopy
branches:
  - MONDO:0005087  # respiratory system disorder
systems:
  - HP:0002086  # respiratory system
  - HP:0045027  # thoracic cavity
