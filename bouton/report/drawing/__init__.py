"""What the figures of all analyses share: colours, the signed network, and saving as images."""
