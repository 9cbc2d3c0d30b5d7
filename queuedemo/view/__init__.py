"""Draws states and puts findings into words. It decides nothing."""
