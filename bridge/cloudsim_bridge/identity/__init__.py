"""All that decides a result. Sweeps, trainings, caches, `repeat` and reports share this notion."""
