"""Tables, JSON and YAML, in and out. It knows no medicine."""
