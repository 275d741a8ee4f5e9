"""A workspace's folder: its identity, bouton.toml, locks, backups and restores."""
