"""Loads a skill's run.py and serves its calls for the executor."""
