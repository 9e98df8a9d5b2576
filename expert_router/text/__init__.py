"""Words, sentences, negation, language and the encoder."""
