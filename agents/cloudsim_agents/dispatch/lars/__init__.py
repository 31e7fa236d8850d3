"""LarS: a language model that schedules, distilled from a teacher that DQNs filter."""
