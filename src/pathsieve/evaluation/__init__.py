"""Measuring how well a signature predicts samples it has not seen."""
