"""Small, interpretable gene signatures from expression, outcomes and pathways."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use: scoring a patient needs no scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
