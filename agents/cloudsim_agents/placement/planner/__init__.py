"""A scheduler that forecasts demand, and searches for the best expected reward."""
