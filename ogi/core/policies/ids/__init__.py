"""Information-directed sampling (IDS) is due to Russo and Van Roy (2018)."""
