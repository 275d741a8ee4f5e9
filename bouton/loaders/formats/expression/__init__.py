"""Formats that give transmitters, receptors and the rules that join them."""
