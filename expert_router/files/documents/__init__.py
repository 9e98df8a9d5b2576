"""Word and PDF files as paragraphs and tables."""
