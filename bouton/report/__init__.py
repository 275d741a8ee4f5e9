"""Figures and the HTML report. Each analysis has a module here whose `figures` draws its result."""
