"""Translate between the outside world and the model. No adapter imports an algorithm."""
