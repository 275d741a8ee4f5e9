"""What several jobs, or a job and the rest of bouton, have in common."""
