"""The words that sources use for cells, classes, transmitters and receptors."""
