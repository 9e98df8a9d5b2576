"""What the `literature` and `web` tools share: safe requests, reading, and withholding a case's article."""
