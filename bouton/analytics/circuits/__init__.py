"""What a signal does downstream: the strongest paths, linear influence, and a spiking model.

Paths and influence in steps use NumPy and SciPy alone, since loading numba takes longer than they
do. The steady state and the spiking model are compiled.
"""
