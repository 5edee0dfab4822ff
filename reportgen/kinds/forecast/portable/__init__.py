"""What a forecast computes. The reproduction script gets these functions as they are."""
