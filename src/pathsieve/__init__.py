"""Small, interpretable gene signatures from expression, outcomes and pathways."""
