"""Formats that list or describe cells."""
