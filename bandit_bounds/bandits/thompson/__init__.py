"""Thompson Sampling, and the posteriors that it shares with greedy play."""
