"""Betti numbers over GF(2), from a Morse matching and the ranks of what it leaves."""
