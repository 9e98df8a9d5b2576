"""What the panel does with a health record: tools, coding, and decisions from similar admissions."""
