"""The first 48 hours in intensive care: stays as cases, their router, and the models that need no key.

The scales in derangement.py are model-written, and no clinician has reviewed them.

The bytes of fitted/ and of the modules that `risk_models._made_from` names key the cached models, so any edit
to them, even of a comment, has the models fitted again.
"""
