"""Losses, penalties, the path solver and the interaction screen: arrays, no names."""
