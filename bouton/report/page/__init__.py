"""The report's page: one HTML file with the figures of every stored run."""
