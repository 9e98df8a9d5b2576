"""What a panel is asked for: each task's reply, prompt, fusion, conclusion and measures."""
