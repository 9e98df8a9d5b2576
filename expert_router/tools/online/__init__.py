"""What the `literature` and `web` tools share: safe requests, reading, and withholding a case's article.

The clients were written from descriptions of the services, and are tested only against stand-ins on loopback.
"""
