"""The supervised models of a stay. `risk_models` in the folder above is the way in."""
