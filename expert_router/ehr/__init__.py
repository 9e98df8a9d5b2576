"""What the panel does with a health record: tools, coding, and decisions from similar admissions.

No notes or images are read, so the panel never learns the patient's complaint.
"""
