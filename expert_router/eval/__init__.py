"""ClinFEScore, accuracy, and agreement with clinicians. Nothing here needs the graph."""
