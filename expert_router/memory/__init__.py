"""What an expert keeps within a case, and the library and lessons that outlast one."""
